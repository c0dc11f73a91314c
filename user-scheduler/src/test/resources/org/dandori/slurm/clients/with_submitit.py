"""submitit: an array, a job on two nodes, a failure, a checkpoint with a requeue, and a cancel."""

import os
import signal
import subprocess
import time
from pathlib import Path

import submitit


def cube(number: int) -> int:
    return number**3


def place() -> tuple[int, str]:
    job = submitit.JobEnvironment()
    return job.global_rank, job.hostnames[job.node]


def broken() -> None:
    raise KeyError("the lost key")


class Resumable(submitit.helpers.Checkpointable):  # type: ignore[misc]
    resumed = False

    def __call__(self) -> str:
        if not self.resumed:
            self.resumed = True
            Path("resumable").touch()
            time.sleep(600)
        return os.environ["SLURM_RESTART_COUNT"]


def endless() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Path("endless").touch()
    time.sleep(600)


def executor(**settings: int) -> submitit.AutoExecutor:
    made = submitit.AutoExecutor(folder="logs")
    assert made.cluster == "slurm"
    made.update_parameters(timeout_min=20, mem_gb=0.5, **settings)
    return made


def state_at_end(job: submitit.Job) -> str:
    while (state := job.get_info(mode="force").get("State")) in (None, "PENDING", "RUNNING"):
        time.sleep(0.5)
    return str(state)


cubes = executor(slurm_array_parallelism=1).map_array(cube, [2, 3])
spread = executor(nodes=2).submit(place)
failing = executor().submit(broken)
resumable = executor().submit(Resumable())
doomed = executor().submit(endless)

assert [job.result() for job in cubes] == [8, 27]
assert spread.results() == [(0, "n1"), (1, "n2")]
assert "the lost key" in str(failing.exception())
while not (Path("resumable").exists() and Path("endless").exists()):
    time.sleep(0.1)
subprocess.run(["scancel", resumable.job_id, "--signal", "USR2"], check=True)
doomed.cancel()
assert resumable.result() == "1"
states = [state_at_end(job) for job in (cubes[0], failing, resumable, doomed)]
assert states == ["COMPLETED", "FAILED", "COMPLETED", "CANCELLED"], states
