"""The steps by which a future changes its state. One thread takes them, in order."""

from __future__ import annotations

import concurrent.futures
import contextlib
import sys
from collections.abc import Mapping
from typing import Any

from dandori._future import Future
from dandori._pickling import Pickled, error_of, values_of
from dandori._worker import FAILURES_FOLLOW


def mark_running(future: Future[Any]) -> None:
    with future._condition:
        if not future.running() and not future.done():
            future.set_running_or_notify_cancel()


def mark_cancelled(future: Future[Any]) -> None:
    if concurrent.futures.Future.cancel(future):
        # Only this wakes those in wait() and as_completed().
        future.set_running_or_notify_cancel()
    else:
        future.set_exception(concurrent.futures.CancelledError("the call was stopped while it ran"))


def fail(future: Future[Any], error: BaseException) -> None:
    future.set_exception(error)


def complete(future: Future[Any], pickled: Pickled, outcome: Mapping[str, Any], place: str) -> None:
    """A chunk's result is its values with the exception that cut them short, if one did."""
    error = error_of(outcome, pickled.classes, place)
    try:
        values = values_of(outcome, pickled.classes)
    except BaseException as unreadable:
        future.set_exception(unreadable)
        return
    if pickled.parts["chunk"]:
        future.set_result((values, error))
    elif error is not None:
        future.set_exception(error)
    else:
        future.set_result(values[0])


def show_printed(out: str, errors: str) -> None:
    for text, stream in ((out, sys.stdout), (errors.partition(FAILURES_FOLLOW)[0], sys.stderr)):
        # A stream that is closed, or cannot take the text, must not cost the result.
        with contextlib.suppress(OSError, ValueError):
            if text and stream:
                stream.write(text)
                stream.flush()
