"""A call, and the future through which its caller sees it."""

from __future__ import annotations

import concurrent.futures
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from dandori._environment import Environment
from dandori._pickling import Pickled

T = TypeVar("T")


class Future(concurrent.futures.Future[T]):
    """A future that also knows its task, and can stop a call that is running."""

    def __init__(self, withdraw: Callable[[Sequence[Future[Any]], bool], None]) -> None:
        super().__init__()
        self._withdraw = withdraw
        #: JOB/TASK, as `dandori why` and `dandori logs` take it; None until the call has been sent.
        self.task: str | None = None
        #: Where the call ran; None until it has ended.
        self.node: str | None = None
        #: How long the function took there; None until it has returned or raised.
        self.seconds: float | None = None

    def cancel(self) -> bool:
        """Cancels the call unless it has started. That is the domain's to say, so this waits for its answer."""
        if not self.done() and not self.running():
            self._withdraw([self], False)
        return self.cancelled()

    def terminate(self) -> None:
        """Cancels the call, and kills it if it is running. Its result then raises CancelledError."""
        if not self.done():
            self._withdraw([self], True)


@dataclass(frozen=True)
class Shape:
    """What calls must have in common to share a task."""

    # The task's fields, as JSON.
    fields: str
    kind: str
    environment: Environment
    packable: bool
    # Whether the worker reports the files that a call looks for.
    watched: bool


@dataclass(eq=False)
class Call:
    future: Future[Any]
    pickled: Pickled
    shape: Shape
    # Set once someone has tried to cancel it among others: it is not to start if it comes back from a task.
    unwanted: bool = False
    # The file of the job's folder that made it run again where that folder is.
    missed: str = ""
