"""Run Python functions and task tables on a Dandori domain.

with dandori.Executor() as executor:
    squares = list(executor.map(lambda n: n * n, range(100)))
"""

from dandori._errors import DandoriError, RemoteError, RemoteTraceback, TaskFailed
from dandori._executor import Executor
from dandori._future import Future
from dandori._jobs import Job, Result, run, submit
from dandori._options import Options

__all__ = [
    "DandoriError",
    "Executor",
    "Future",
    "Job",
    "Options",
    "RemoteError",
    "RemoteTraceback",
    "Result",
    "TaskFailed",
    "run",
    "submit",
]
