#!/usr/bin/env python3
"""Times a peer on tasks that run /bin/true, two at once. The links in noop/ name the peer.

    noop/PEER throughput N      N independent tasks
    noop/PEER chain N           N tasks, each after the last
    noop/PEER turnaround        one task

Prints seconds=…. Dask's time is taken inside a connected client, and Slurm's from the first sbatch. The others' are
of the whole command.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import on_slurm
from domain import ISOLATED, PEERS_HOME, daemon, output, wait_until

SLOTS = 2
PROGRAMS = PEERS_HOME / "python/bin"
Parents = dict[str, list[str]]


def timed(*command: object) -> float:
    began = time.monotonic()
    output(command)
    return time.monotonic() - began


def listed(tasks: Parents) -> str:
    if any(tasks.values()):
        sys.exit("this peer has no dependencies")
    Path("list").write_text("".join(f"{task}\n" for task in tasks))
    return "list"


def xargs(tasks: Parents) -> float:
    return timed("xargs", "--arg-file", listed(tasks), "--max-args=1", f"--max-procs={SLOTS}", "/bin/true")


def parallel(tasks: Parents) -> float:
    os.environ.update(PARALLEL_HOME=os.getcwd(), PARALLEL_SHELL="/bin/sh")
    return timed("parallel", f"--jobs={SLOTS}", "--joblog=ended", "/bin/true", "::::", listed(tasks))


def parallel_again(tasks: Parents) -> float:
    """In a new home, GNU parallel first finds out how long a command line may be. Later calls are spared that."""
    parallel(tasks)
    return parallel(tasks)


def rules(tasks: Parents, command: str) -> str:
    return "".join(f"{task}: {' '.join(after)}\n\t{command.format(task)}\n\n" for task, after in tasks.items())


def make(tasks: Parents) -> float:
    Path("Makefile").write_text(f"all: {' '.join(tasks)}\n.PHONY: {' '.join(tasks)}\n" + rules(tasks, "/bin/true"))
    return timed("make", "--no-builtin-rules", "--silent", f"--jobs={SLOTS}")


def made(tasks: Parents, seconds: float) -> float:
    """Makeflow and Snakemake know only files, so each of their tasks leaves an empty one."""
    return seconds if all(map(os.path.exists, tasks)) else sys.exit("some tasks did not run")


def makeflow(tasks: Parents, batch: str = "local", worker: str = "") -> float:
    """With a worker, Makeflow is its manager, so the time includes their connecting."""
    os.environ["CATALOG_HOST"] = "127.0.0.1"  # The default is a public server.
    Path("rules").write_text("CORES=1\nMEMORY=10\nDISK=10\n" + rules(tasks, "/bin/true > {}"))
    command = [PROGRAMS / "makeflow", "-T", batch, "rules"]
    if not worker:
        return made(tasks, timed(*command, f"--max-local={SLOTS}", f"--local-cores={SLOTS}"))
    began, port = time.monotonic(), Path("port")
    with daemon([*command, f"--port-file={port}"], Path("manager.log")) as manager:
        wait_until(lambda: port.exists() and port.read_text(), "Makeflow", 60, every=0.005)
        offer = [f"--cores={SLOTS}", "--memory=1000", "--disk=1000", "-s", tempfile.mkdtemp(dir=os.getcwd())]
        with daemon([PROGRAMS / worker, *offer, "127.0.0.1", port.read_text().strip()], Path("worker.log")):
            manager.wait()
            return made(tasks, time.monotonic() - began)


def snakemake(tasks: Parents) -> float:
    os.environ["XDG_CACHE_HOME"] = os.getcwd()
    Path("Snakefile").write_text(
        f"import sys\nsys.setrecursionlimit(10**6)\nafter = {tasks}\n"
        "rule all:\n input: list(after)\n"
        "rule one:\n input: lambda names: after[names.task]\n output: '{task}'\n shell: '/bin/true > {output}'\n"
    )
    eager = ["--scheduler=greedy", "--max-jobs-per-second=1000000"]
    return made(tasks, timed("snakemake", f"--cores={SLOTS}", *eager, "--quiet=all"))


def true(*parents: None) -> None:
    subprocess.run(["/bin/true"], check=True)


def dask(tasks: Parents) -> float:
    from dask import config
    from distributed import Client

    config.set({"distributed.scheduler.worker-saturation": "inf", "distributed.worker.profile.enabled": False})
    with Client(n_workers=1, threads_per_worker=SLOTS, dashboard_address=None, local_directory=os.getcwd()) as client:
        began = time.monotonic()
        client.get({task: (true, *after) for task, after in tasks.items()}, list(tasks))
        return time.monotonic() - began


def slurm(tasks: Parents) -> float:
    with on_slurm.cluster(Path.cwd(), {"n1": 1}, SLOTS) as ended:
        on_slurm.open_partition()
        began = time.monotonic()
        jobs: dict[str, str] = {}
        for task, after in tasks.items():
            waits = [f"--dependency=afterok:{jobs[parent]}" for parent in after]
            jobs[task] = output(["sbatch", "--parsable", "--output=/dev/null", *waits, "--wrap=exec /bin/true"])
        wait_until(lambda: ended.read_text().count("JobState=COMPLETED") == len(tasks), "Slurm", 3600, every=0.02)
        return time.monotonic() - began


COMMANDS: dict[str, Callable[[Parents], float]] = {
    "xargs": xargs,
    "parallel": parallel,
    "parallel-again": parallel_again,
    "make": make,
    "makeflow": makeflow,
    "snakemake": snakemake,
}
SERVERS: dict[str, Callable[[Parents], float]] = {
    "workqueue": partial(makeflow, batch="wq", worker="work_queue_worker"),
    "taskvine": partial(makeflow, batch="vine", worker="vine_worker"),
    "dask": dask,
    "slurm": slurm,
}


def main(peer: str, measure: str = "", count: str = "1") -> None:
    if peer not in COMMANDS | SERVERS or measure not in ("throughput", "chain", "turnaround") or not count.isdigit():
        sys.exit(__doc__)
    if peer in SERVERS and "PEER_ISOLATED" not in os.environ:
        python = str(PROGRAMS / "python") if peer == "dask" else sys.executable
        words = [*ISOLATED, python, os.path.abspath(sys.argv[0]), *sys.argv[1:]]
        os.execvpe(words[0], words, os.environ | {"PEER_ISOLATED": "1"})
    tasks = {f"t-{n}": [f"t-{n - 1}"] if n and measure == "chain" else [] for n in range(int(count))}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print(f"seconds={(COMMANDS | SERVERS)[peer](tasks):.6f}")


if __name__ == "__main__":
    main(Path(sys.argv[0]).name, *sys.argv[1:3])
