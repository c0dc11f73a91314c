"""Jobs that are made from task tables."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Union

from dandori._command import JOB_FAILED, outcome_of, output_of
from dandori._errors import TaskFailed

Table = Union[str, "os.PathLike[str]", Mapping[str, Any], Sequence[Mapping[str, Any]]]


@dataclass(frozen=True)
class Result:
    """One task's row of `dandori results`. Its values are text, as they were in the table."""

    id: str
    values: dict[str, str]
    state: str
    reused: bool
    node: str | None
    seconds: float | None
    peak_memory: int | None
    metrics: dict[str, Any]


@dataclass(frozen=True)
class Job:
    """A job of the domain, by its id or its name. It goes on when this program ends."""

    id: str

    def status(self) -> dict[str, Any]:
        """The job and its tasks, as `dandori status --json` prints them."""
        status: dict[str, Any] = json.loads(output_of(["status", "--json", "--", self.id]))
        return status

    def wait(self, timeout: float | None = None, *, check: bool = True) -> Job:
        """Waits for the end, and brings the outputs home. With `check`, a job that fell short raises TaskFailed."""
        arguments = ["wait", "--json", "--", self.id]
        ended = outcome_of(arguments, timeout=timeout, highest_status=JOB_FAILED)
        if check and ended.status != 0:
            # Its tasks may all be done and its results still not whole, as when an output could not come home.
            raise TaskFailed(ended.said if json.loads(ended.printed)["state"] == "done" else self.why())
        return self

    def results(self) -> list[Result]:
        """A row for each task, as far as the job has come."""
        return [
            Result(
                id=row["id"],
                values=row["values"],
                state=row["state"],
                reused=row["reused"],
                node=row["node"],
                seconds=row["seconds"],
                peak_memory=row["peakMemory"],
                metrics={name: _number_if_not_finite(value) for name, value in row["metrics"].items()},
            )
            for row in json.loads(output_of(["results", "--json", "--", self.id]))
        ]

    def output(self, task: str = "") -> str:
        """What a task printed on standard output, or all of them."""
        return output_of(["logs", "--stdout", "--", self._naming(task)])

    def why(self, task: str = "") -> str:
        """What the job or a task waits for, or why it failed."""
        return output_of(["why", "--", self._naming(task)]).rstrip()

    def cancel(self, task: str = "") -> None:
        output_of(["cancel", "--", self._naming(task)])

    def _naming(self, task: str) -> str:
        return f"{self.id}/{task}" if task else self.id


def _number_if_not_finite(value: Any) -> Any:
    """JSON has no such numbers, so the command prints them as text."""
    return float(value) if value in ("NaN", "Infinity", "-Infinity") else value


def submit(
    table: Table,
    *,
    params: Mapping[str, object] | None = None,
    name: str | None = None,
    policy: str | None = None,
    max_running: int | None = None,
    after: Sequence[Job] = (),
    force: bool = False,
) -> Job:
    """Starts a table, which is the path of a file, or the dictionary or list that such a file would hold."""
    flags = {"--name": name, "--policy": policy, "--jobs": max_running}
    arguments = ["submit", *(f"{flag}={value}" for flag, value in flags.items() if value is not None)]
    arguments += [f"--set={key}={value}" for key, value in (params or {}).items()]
    arguments += [f"--after={job.id}" for job in after]
    arguments += ["--force"] if force else []
    if isinstance(table, (str, os.PathLike)):
        return Job(output_of([*arguments, os.path.abspath(table)]).strip())
    return Job(output_of([*arguments, "-"], table=as_json(table)).strip())


def run(
    table: Table,
    *,
    params: Mapping[str, object] | None = None,
    name: str | None = None,
    policy: str | None = None,
    max_running: int | None = None,
    force: bool = False,
    check: bool = True,
) -> Job:
    """Submits a table and waits for it. Ctrl-C cancels the job."""
    job = submit(table, params=params, name=name, policy=policy, max_running=max_running, force=force)
    try:
        return job.wait(check=check)
    except KeyboardInterrupt:
        job.cancel()
        raise


def as_json(table: object) -> str:
    return json.dumps(table, default=_plain, allow_nan=False)


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        return value.tolist()
    raise TypeError(f"a task table cannot hold {value!r}")
