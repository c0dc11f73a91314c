"""The dandori command, through which the package reaches the domain."""

from __future__ import annotations

import os
import shutil
import subprocess
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

from dandori._errors import DandoriError

# The command's exit status when a job did not succeed. Higher ones are for its own failures.
JOB_FAILED = 1


@dataclass(frozen=True)
class Outcome:
    status: int
    printed: str
    said: str


def program() -> str:
    name = os.environ.get("DANDORI_COMMAND") or "dandori"
    found = shutil.which(name)
    if found is None:
        raise DandoriError(
            f"found no command {name!r}; put Dandori's on the PATH, or set DANDORI_COMMAND to where it is"
        )
    return os.path.abspath(found)


def output_of(arguments: Sequence[str], *, table: str = "", timeout: float | None = None) -> str:
    return outcome_of(arguments, table=table, timeout=timeout, level=4).printed


def outcome_of(
    arguments: Sequence[str], *, table: str = "", timeout: float | None = None, highest_status: int = 0, level: int = 3
) -> Outcome:
    """Runs the command, and passes on its warnings as those of the caller who is that many levels up."""
    try:
        ended = subprocess.run(
            [program(), *arguments], input=table.encode(), capture_output=True, timeout=timeout, check=False
        )
    except subprocess.TimeoutExpired:
        raise TimeoutError(f"'dandori {' '.join(arguments)}' did not end within {timeout} seconds") from None
    said = ended.stderr.decode(errors="replace").strip()
    if not 0 <= ended.returncode <= highest_status:
        raise DandoriError(said.removeprefix("dandori: ") or f"dandori ended with status {ended.returncode}")
    for line in said.splitlines():
        if line.startswith("warning: "):
            warnings.warn(line.removeprefix("warning: "), stacklevel=level)
    return Outcome(ended.returncode, ended.stdout.decode(errors="replace"), said)
