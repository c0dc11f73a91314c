"""Importing this gives joblib, and so scikit-learn, a back end called "dandori".

with joblib.parallel_backend("dandori", memory="2G"):
    search.fit(X, y)
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import joblib
from joblib.parallel import AutoBatchingMixin, ParallelBackendBase

from dandori._executor import Executor, kind_of
from dandori._future import Future
from dandori._options import Options, checked

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Batch:
    """What joblib waits on before its version 1.3."""

    def __init__(self, future: Future[Any]) -> None:
        self.get = future.result


class Backend(AutoBatchingMixin, ParallelBackendBase):  # type: ignore[misc]
    """Runs each of joblib's batches as a call of an executor. The options are those for each batch."""

    supports_timeout = True
    supports_retrieve_callback = True
    default_n_jobs = -1
    # A batch pays for an interpreter's start, so joblib's usual fifth of a second is too short.
    MIN_IDEAL_BATCH_DURATION = 3.0
    MAX_IDEAL_BATCH_DURATION = 20.0

    def __init__(self, nesting_level: int | None = None, **options: Unpack[Options]) -> None:
        super().__init__(nesting_level=nesting_level)
        self._options = checked(options)
        self._limit: int | None = None
        # Kept from one Parallel to the next, since scikit-learn makes many.
        self._executor: Executor | None = None
        self._lock = threading.Lock()

    def _opened(self) -> Executor:
        with self._lock:
            if self._executor is None:
                self._executor = Executor(self._limit, **self._options)
            return self._executor

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        if n_jobs == 0:
            raise ValueError("n_jobs == 0 in Parallel has no meaning")
        if n_jobs is None or n_jobs > 0:
            return n_jobs or 1
        # With 1, joblib would run the calls in this process.
        return max(2, self._opened().cpus // self._options.get("cpus", 1) + 1 + n_jobs)

    def configure(self, n_jobs: int | None = 1, parallel: joblib.Parallel = None, **_: object) -> int:
        self.parallel = parallel
        limit = None if n_jobs == -1 else self.effective_n_jobs(n_jobs)
        with self._lock:
            if limit != self._limit:
                self._limit, self._executor = limit, None
        return self.effective_n_jobs(n_jobs)

    def submit(self, func: Any, callback: Callable[[Future[Any]], None] | None = None) -> _Batch:
        size = len(func)
        first = func.items[0][0]
        # scikit-learn wraps each function that it delays.
        kind = self._options.get("kind") or kind_of(getattr(first, "function", first))
        work = self._options.get("work", 1)
        total = sum(work(*args, **kwargs) if callable(work) else work for _, args, kwargs in func.items)
        future = self._opened().options(kind=kind, work=total).submit(func)

        def ended(_: object) -> None:
            if future.seconds is not None:
                AutoBatchingMixin.batch_completed(self, size, future.seconds)
            if callback is not None:
                callback(future)

        future.add_done_callback(ended)
        return _Batch(future)

    apply_async = submit

    def batch_completed(self, batch_size: int, duration: float) -> None:
        """Joblib's own measure includes the wait for a node, which says nothing about a batch's size."""

    def retrieve_result_callback(self, out: Future[Any]) -> Any:
        return out.result()

    def terminate(self) -> None:
        self.reset_batch_stats()

    def abort_everything(self, ensure_ready: bool = True) -> None:
        with self._lock:
            executor, self._executor = self._executor, None
        if executor is not None:
            executor.terminate()


joblib.register_parallel_backend("dandori", Backend)
