"""The task fields that a call can have."""

from __future__ import annotations

import difflib
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, TypedDict


class Options(TypedDict, total=False):
    """Each is the task field of that name. `work` may also be a function of the call's arguments."""

    cpus: int
    memory: str | int
    memory_max: str | int
    memory_weight: float
    gpus: float
    gpu_memory: str | int
    uses: Mapping[str, int]
    exclusive: bool
    requires: Mapping[str, str | Sequence[str]]
    work: float | Callable[..., float]
    seconds_on: Mapping[str, float]
    kind: str
    order: int
    timeout: str | float
    retries: int
    repeatable: bool
    env: Mapping[str, str] | Sequence[str]
    inputs: Sequence[str | os.PathLike[str]]
    outputs: Sequence[str | os.PathLike[str]]
    folder: Literal["shared", "private", "any"]


# These speak of one call, so a call that has any of them shares its task with no other.
OF_ONE_CALL = frozenset({"work", "seconds_on", "timeout", "retries", "outputs", "memory_max", "repeatable"})

# With any of these the caller has said which files the call needs.
ABOUT_FILES = frozenset({"inputs", "outputs", "folder"})


def checked(options: Options) -> Options:
    """Checks the names. The values are the domain's to judge."""
    known = list(Options.__annotations__)
    for name in options:
        if name not in known:
            nearest = difflib.get_close_matches(name, known, 1)
            hint = f"did you mean {nearest[0]!r}?" if nearest else f"there are {', '.join(known)}"
            raise TypeError(f"there is no option {name!r}; {hint}")
    return options
