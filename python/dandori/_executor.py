"""The executor."""

from __future__ import annotations

import atexit
import collections
import concurrent.futures
import copy
import functools
import itertools
import os
import sys
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from dandori._dispatcher import Dispatcher
from dandori._environment import EnvironmentTracker
from dandori._future import Call, Future, Shape
from dandori._jobs import as_json
from dandori._options import ABOUT_FILES, OF_ONE_CALL, Options, checked
from dandori._pickling import pickle_call

if TYPE_CHECKING:
    from typing_extensions import ParamSpec, Unpack

    P = ParamSpec("P")

T = TypeVar("T")

# Its threads keep a dispatcher here until they end.
_dispatchers: weakref.WeakSet[Dispatcher] = weakref.WeakSet()
os.register_at_fork(after_in_child=_dispatchers.clear)


@atexit.register
def _finish_calls() -> None:
    """Waits for unfinished calls, as every executor does, unless Ctrl-C is what ends the program."""
    interrupted = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)
    for dispatcher in list(_dispatchers):
        if interrupted:
            dispatcher.terminate()
        else:
            dispatcher.close()
            dispatcher.join()


class Executor(concurrent.futures.Executor):
    """Runs functions on the nodes of the domain that the `dandori` command would use.

    Calls run in the folder and with the variables that this process has now. `max_workers` limits how many run at
    once, `name` and `policy` are those of the jobs, and the other options are the defaults for each call.
    """

    def __init__(
        self,
        max_workers: int | None = None,
        *,
        name: str | None = None,
        policy: str | None = None,
        wait_for_nodes: bool = False,
        **options: Unpack[Options],
    ) -> None:
        if max_workers is not None and max_workers <= 0:
            raise ValueError("max_workers must be greater than 0")
        self._options = checked(options)
        job = {field: value for field, value in (("name", name), ("policy", policy)) if value is not None}
        self._dispatcher = Dispatcher(os.getcwd(), job, max_workers, wait_for_nodes)
        _dispatchers.add(self._dispatcher)
        self._environment = EnvironmentTracker(self._dispatcher.spool)
        self._process = os.getpid()
        # The executors that options() makes share the tracker, so this is when the last of them has gone.
        weakref.finalize(self._environment, self._dispatcher.close)

    @property
    def cpus(self) -> int:
        """How many CPUs the domain's nodes had when calls were last sent."""
        return self._dispatcher.cpus

    def options(self, **options: Unpack[Options]) -> Executor:
        """The same executor, with other options for the calls that are made through it."""
        other = copy.copy(self)
        other._options = {**self._options, **checked(options)}
        return other

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        """The function and its arguments are pickled before this returns, so later changes do not reach the call."""
        return self._start(fn, args, kwargs, chunk=False)

    def map(
        self,
        fn: Callable[..., T],
        *iterables: Iterable[Any],
        timeout: float | None = None,
        chunksize: int = 1,
        buffersize: int | None = None,
    ) -> Iterator[T]:
        """Each chunk is one call, and at most `buffersize` of them are submitted ahead of the results that are read."""
        if chunksize < 1 or (buffersize is not None and buffersize < 1):
            raise ValueError("chunksize and buffersize must be at least 1")
        deadline = None if timeout is None else time.monotonic() + timeout
        rows = zip(*iterables)
        chunks = iter(lambda: list(itertools.islice(rows, chunksize)), [])
        started: Iterator[Future[Any]] = (self._start(fn, chunk, {}, chunk=True) for chunk in chunks)
        futures: collections.deque[Future[Any]] = collections.deque()

        def withdraw_the_rest(cause: BaseException) -> None:
            # The garbage collector may close a generator on any thread, also on the one that would have to answer.
            if futures:
                self._dispatcher.withdraw(
                    list(futures), False, for_good=True, wait=not isinstance(cause, GeneratorExit)
                )

        def results() -> Iterator[T]:
            try:
                while futures:
                    values, error = futures[0].result(None if deadline is None else deadline - time.monotonic())
                    futures.popleft()
                    if error is None:
                        futures.extend(itertools.islice(started, 1))
                    yield from values
                    if isinstance(error, StopIteration):
                        raise RuntimeError("the function raised StopIteration") from error
                    if error is not None:
                        raise error
            except BaseException as cause:
                withdraw_the_rest(cause)
                raise

        try:
            futures.extend(itertools.islice(started, buffersize))
        except BaseException as cause:
            withdraw_the_rest(cause)
            raise
        return results()

    def _start(
        self, function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any], *, chunk: bool
    ) -> Future[Any]:
        if os.getpid() != self._process:
            raise RuntimeError("an executor cannot be used by a process that was forked from its own")
        self._dispatcher.require_open()
        fields: dict[str, Any] = dict(self._options)
        if "work" in fields:
            work = fields["work"]
            rows = arguments if chunk else [arguments]
            fields["work"] = sum(work(*row, **keywords) if callable(work) else work for row in rows)
        text = as_json(fields)
        future: Future[Any] = Future(self._dispatcher.withdraw)
        try:
            pickled = pickle_call(self._dispatcher.spool, function, arguments, keywords, chunk=chunk)
        except Exception as unpicklable:
            future.set_exception(unpicklable)
            return future
        shape = Shape(
            fields=text,
            kind=fields.get("kind") or kind_of(function),
            environment=self._environment.including(pickled.code),
            packable=OF_ONE_CALL.isdisjoint(fields),
            watched=ABOUT_FILES.isdisjoint(fields),
        )
        self._dispatcher.add(Call(future, pickled, shape))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Ctrl-C during the wait terminates the calls."""
        self._dispatcher.close()
        try:
            if cancel_futures:
                self._dispatcher.withdraw(None, False, for_good=True)
            if wait:
                self._dispatcher.join()
        except KeyboardInterrupt:
            self.terminate()
            raise

    def terminate(self) -> None:
        """Shuts down at once: waiting calls are cancelled, and running ones are killed."""
        self._dispatcher.terminate()

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, KeyboardInterrupt):
            self.terminate()
        else:
            self.shutdown()


def kind_of(function: object) -> str:
    """Run times are learned for each kind, so each function has its own."""
    while isinstance(function, functools.partial):
        function = function.func
    named = function if hasattr(function, "__qualname__") else type(function)
    module = getattr(named, "__module__", None) or "builtins"
    name = str(getattr(named, "__qualname__", "")).rpartition("<locals>.")[2]
    if module == "__main__" and sys.argv and sys.argv[0].endswith(".py"):
        module = os.path.basename(sys.argv[0]).removesuffix(".py")
    if name == "<lambda>" and hasattr(named, "__code__"):
        name = f"lambda-{named.__code__.co_firstlineno}"
    return f"python:{module}:{name}"
