"""Takes calls to the domain and their outcomes back.

One thread owns all the state, and does what the others leave in its inbox. Another completes the futures, so that a
callback which submits or cancels cannot hold up the first.
"""

from __future__ import annotations

import collections
import concurrent.futures
import contextlib
import dataclasses
import itertools
import json
import queue
import re
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from dandori._backlog import Backlog
from dandori._command import output_of
from dandori._connection import Connection
from dandori._errors import DandoriError, TaskFailed
from dandori._future import Call, Future
from dandori._outcomes import complete, fail, mark_cancelled, mark_running, show_printed
from dandori._tasks import Task, missed_file

# Calls that come this close together go into one job, for so long at most.
QUIET_SECONDS = 0.005
LONGEST_GATHERING = 0.25
MOST_TASKS_PER_JOB = 10_000
# How long a cancellation or a termination waits for a domain that does not answer.
PATIENCE = 30


class Dispatcher:
    def __init__(self, folder: str, job: dict[str, str], max_workers: int | None, wait_for_nodes: bool) -> None:
        self._folder = folder
        self._job = job
        self._max_workers = max_workers
        self._wait_for_nodes = wait_for_nodes
        self._connection = Connection(folder)
        self.spool = self._connection.spool
        self.cpus = self._connection.cpus
        self._inbox: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._backlog = Backlog()
        self._calls: dict[Future[Any], Call] = {}
        self._tasks: dict[str, Task] = {}
        self._task_of: dict[Call, Task] = {}
        self._numbers = itertools.count(1)
        # What to do with each answer that is due.
        self._expected: collections.deque[Callable[[dict[str, Any]], None]] = collections.deque()
        self._submitting = 0
        self._gathering_since = self._gathering_until = 0.0
        self._closing = False
        self._stopped = False
        self._problem: str | None = None
        # Guards against a call that is left in the inbox of a thread that has gone.
        self._lock = threading.RLock()
        self._refusal: Callable[[], BaseException] | None = None
        self._listener = self._connection.listen(lambda *news: self._inbox.put(partial(self._hear, *news)))
        self._owner = threading.Thread(target=self._serve, name="dandori-calls", daemon=True)
        self._completer = threading.Thread(target=self._complete, name="dandori-futures", daemon=True)
        self._owner.start()
        self._completer.start()

    # For any thread.

    def require_open(self) -> None:
        if self._refusal:
            raise self._refusal()

    def add(self, call: Call) -> None:
        with self._lock:
            self.require_open()
            self._inbox.put(partial(self._add, call))

    def withdraw(
        self, futures: Sequence[Future[Any]] | None, running: bool, *, for_good: bool = False, wait: bool = True
    ) -> None:
        """Cancels these calls, or all. `for_good` also keeps one from starting that is in a pack which has started."""
        answer: queue.SimpleQueue[list[Future[Any]]] = queue.SimpleQueue()
        with self._lock:
            if self._stopped:
                return
            self._inbox.put(partial(self._withdraw, futures, running, for_good, answer.put))
        with contextlib.suppress(queue.Empty):
            for future in answer.get(wait, PATIENCE):
                concurrent.futures.Future.cancel(future)

    def close(self) -> None:
        """Takes no more calls, and ends after the last."""
        with self._lock:
            self._refusal = self._refusal or partial(RuntimeError, "cannot schedule new futures after shutdown")
            self._inbox.put(partial(setattr, self, "_closing", True))

    def terminate(self) -> None:
        self.close()
        self._inbox.put(partial(self._stop, None))
        self.join()

    def join(self) -> None:
        if threading.current_thread() is not self._completer:
            self._completer.join()
            self._listener.join(PATIENCE)

    def is_alive(self) -> bool:
        return self._completer.is_alive()

    def _complete(self) -> None:
        while (step := self._outbox.get()) is not None:
            try:
                step()
            except BaseException:
                # A callback may raise anything, and the other futures must still be completed.
                traceback.print_exc()

    # For the owner alone.

    def _serve(self) -> None:
        try:
            while not self._stopped:
                gathering = self._gathering_until - time.monotonic()
                with contextlib.suppress(queue.Empty):
                    self._inbox.get(timeout=gathering if gathering > 0 else 1 if self._backlog else None)()
                if self._closing and not self._calls:
                    self._stop(None)
                elif not self._submitting and self._inbox.empty() and time.monotonic() >= self._gathering_until:
                    self._send_backlog()
        except Exception as error:
            self._stop(f"the executor failed: {error!r}")
        finally:
            while not self._inbox.empty():
                self._inbox.get()()
            self._outbox.put(None)

    def _stop(self, problem: str | None) -> None:
        with self._lock:
            if self._stopped:
                return
            self._stopped = True
            if problem is not None:
                self._refusal = partial(DandoriError, problem)
        self._connection.close()
        self._problem = problem
        for future in self._calls:
            self._give_up(future)
        self._calls.clear()
        while self._expected:
            self._expected.popleft()({})

    def _give_up(self, future: Future[Any]) -> None:
        if self._problem is None:
            self._outbox.put(partial(mark_cancelled, future))
        else:
            self._outbox.put(partial(fail, future, DandoriError(self._problem)))

    def _add(self, call: Call) -> None:
        if self._stopped:
            self._give_up(call.future)
            return
        self._calls[call.future] = call
        self._backlog.add(call)
        self._gather()

    def _gather(self) -> None:
        now = time.monotonic()
        if now > self._gathering_until + LONGEST_GATHERING or not self._gathering_since:
            self._gathering_since = now
        self._gathering_until = min(now + QUIET_SECONDS, self._gathering_since + LONGEST_GATHERING)

    def _finish(self, call: Call, step: Callable[[Future[Any]], None]) -> None:
        del self._calls[call.future]
        self._backlog.finished(call)
        self.spool.release(call.pickled.contents)
        self._outbox.put(partial(step, call.future))

    def _send_backlog(self) -> None:
        if self._stopped or not self._backlog:
            return
        self._gathering_since = 0
        # A job's limit binds only its own tasks, so several jobs together may have no more tasks than that.
        limited = self._max_workers is not None and self._tasks
        most = (self._max_workers or 0) - len(self._tasks) if limited else MOST_TASKS_PER_JOB
        width = max(1, min(self.cpus, self._max_workers or self.cpus))
        tasks = []
        for calls in self._backlog.take(max(0, most), width, time.monotonic()):
            pace = self._backlog.paces[calls[0].shape.kind]
            tasks.append(Task(str(next(self._numbers)), calls, 2 * pace.pack_seconds))
            self._tasks[tasks[-1].id] = tasks[-1]
            self._task_of.update(dict.fromkeys(calls, tasks[-1]))
        if tasks:
            self._submit(tasks)

    def _submit(self, tasks: list[Task]) -> None:
        rows, orders, named = zip(*(task.row(self.spool, self._folder) for task in tasks))
        kinds = list(dict.fromkeys(row["kind"] for row in rows))
        self._connection.send(
            "submitCalls",
            table=json.dumps({"name": kinds[0].rpartition(":")[2], **self._job, "tasks": rows}),
            contents=[{"digest": digest, "size": size} for digest, size in set(orders).union(*named)],
            command=", ".join(kinds[:3]),
            maxRunning=self._max_workers or 0,
            waitForNodes=self._wait_for_nodes,
        )
        self._submitting += 1
        self._expected.append(partial(self._submitted, tasks, orders))

    def _submitted(self, tasks: list[Task], orders: Sequence[tuple[str, int]], answer: dict[str, Any]) -> None:
        if self._stopped:
            return
        self._submitting -= 1
        self.spool.release(orders)
        if "job" in answer:
            self.cpus = answer["cpus"]
            for task in tasks:
                task.job = answer["job"]
                for call in task.calls:
                    call.future.task = f"{task.job}/{task.id}"
            return
        # The fault may be that of one call's options, and must not cost the others.
        fields = list(dict.fromkeys(task.calls[0].shape.fields for task in tasks))
        if len(fields) > 1:
            first = set(fields[: len(fields) // 2])
            self._submit([task for task in tasks if task.calls[0].shape.fields in first])
            self._submit([task for task in tasks if task.calls[0].shape.fields not in first])
            return
        for task in tasks:
            for call in self._forget(task):
                self._finish(call, partial(fail, error=DandoriError(_with_missed(call, answer["message"]))))

    def _forget(self, task: Task) -> list[Call]:
        del self._tasks[task.id]
        self._backlog.paces[task.calls[0].shape.kind].tasks -= 1
        for call in task.calls:
            del self._task_of[call]
        return task.calls

    def _put_back(self, call: Call) -> None:
        if call.unwanted:
            self._finish(call, mark_cancelled)
        else:
            self._backlog.put_back(call)

    def _withdraw(
        self,
        futures: Sequence[Future[Any]] | None,
        running: bool,
        for_good: bool,
        reply: Callable[[list[Future[Any]]], None],
    ) -> None:
        calls = [
            self._calls[future] for future in (self._calls if futures is None else futures) if future in self._calls
        ]
        gone: list[Future[Any]] = []

        def take_from_backlog() -> None:
            for call in calls:
                if self._backlog.remove(call):
                    self._finish(call, mark_cancelled)
                    gone.append(call.future)

        def cancelled(answer: dict[str, Any]) -> None:
            if not self._stopped:
                for name in answer["tasks"]:
                    for call in self._forget(self._tasks[name]):
                        self._backlog.put_back(call)
                take_from_backlog()
                self._gather()
            reply(gone)

        for call in calls:
            call.unwanted |= for_good or running
        take_from_backlog()
        self._gather()
        tasks = dict.fromkeys(self._task_of[call].id for call in calls if call in self._task_of)
        if tasks:
            self._connection.send("cancelCalls", tasks=list(tasks), running=running)
            self._expected.append(cancelled)
        else:
            reply(gone)

    def _hear(self, name: str, news: dict[str, Any]) -> None:
        if self._stopped:
            return
        if name == "callsBroken":
            self._cancel_by_command()
            self._stop(news["message"])
        elif name == "callStarted":
            first = self._tasks[news["task"]].calls[0]
            pace = self._backlog.paces[first.shape.kind]
            pace.first_start = min(pace.first_start, time.monotonic())
            self._outbox.put(partial(mark_running, first.future))
        elif name == "callEnded":
            self._ended(self._tasks[news["task"]], news)
        else:
            self._expected.popleft()(news)

    def _cancel_by_command(self) -> None:
        """The process that would have done this may have been killed."""
        jobs = {task.job for task in self._tasks.values() if task.job}
        with contextlib.suppress(DandoriError, TimeoutError):
            if jobs:
                output_of(["cancel", *jobs], timeout=PATIENCE)

    def _ended(self, task: Task, news: dict[str, Any]) -> None:
        calls = self._forget(task)
        pace = self._backlog.paces[calls[0].shape.kind]
        place = f"task {task.job}/{task.id}" + (f" on {news['node']}" if news["node"] else "")
        startup, outcomes = self.spool.take(news["value"]) if news["value"] else (pace.startup, [])
        pace.startup = startup
        self._outbox.put(partial(show_printed, news["out"], news["errors"]))
        if len(calls) == 1 and news["state"] != "done" and not any("traceback" in each for each in outcomes):
            outcomes = []
        for call, outcome in itertools.zip_longest(calls, outcomes):
            call.future.node = news["node"] or None
            if outcome is not None:
                self._take_outcome(call, outcome, place)
            elif outcomes:
                self._put_back(call)
            elif news["state"] == "cancelled":
                self._finish(call, mark_cancelled)
            elif len(calls) > 1 and news["node"]:
                # The whole pack was killed, for its memory perhaps. Only alone will a call show whose fault that was.
                call.shape = dataclasses.replace(call.shape, packable=False)
                self._put_back(call)
            else:
                # Nobody would take the result of a job that is retried by hand.
                reason = (
                    re.sub("; 'dandori retry [^;]*", "", news["reason"]) or "its process ended before the call returned"
                )
                said = "".join(f"\n  | {line}" for line in news["errors"].splitlines()[-8:])
                error = TaskFailed(_with_missed(call, f"{place} failed: {reason}{said}"))
                self._finish(call, partial(fail, error=error))
        self._gather()

    def _take_outcome(self, call: Call, outcome: dict[str, Any], place: str) -> None:
        if "died" in outcome:
            self._finish(call, partial(fail, error=TaskFailed(f"{place} failed: {outcome['died']}")))
            return
        self._backlog.paces[call.shape.kind].observe(outcome["seconds"])
        call.future.seconds = outcome["seconds"]
        call.missed = missed_file(call, outcome, self._folder)
        if call.missed:
            fields = json.dumps({**json.loads(call.shape.fields), "folder": "shared"})
            call.shape = dataclasses.replace(call.shape, fields=fields, watched=False)
            self._put_back(call)
        else:
            self._finish(call, partial(complete, pickled=call.pickled, outcome=outcome, place=place))


def _with_missed(call: Call, message: str) -> str:
    if not call.missed:
        return message
    return f"the call looks for {call.missed!r} in your folder; list such files under inputs. Without that, {message}"
