"""A workflow under Dask. Inputs and results are in the shared folder, and the rest goes from worker to worker."""

import asyncio
import ctypes
import os
import signal
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

import dask
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Task, TaskRef
from distributed import Client, Scheduler, Worker
from lab import ADDRESSES, CONTROL, LAB, LOCAL, TASK, WORK, Lab
from scenario import MEGABITS, SPEEDS

PORT = 8786
BYTES_A_SECOND = MEGABITS["head"] * 1e6 / 8
SETTINGS = {
    # Tasks wait at the scheduler, not behind a slow worker.
    "distributed.scheduler.worker-saturation": 1.0,
    # It only moves the files of a worker that retires.
    "distributed.scheduler.active-memory-manager.policies": [],
    "distributed.scheduler.active-memory-manager.interval": "500ms",
    # Nothing but scheduling uses the CPU.
    "distributed.scheduler.worker-ttl": None,
    "distributed.worker.profile.enabled": False,
    "distributed.worker.memory.monitor-interval": "1h",
    "distributed.admin.system-monitor.interval": "1h",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.tick.interval": "1h",
    "distributed.admin.tick.cycle": "1h",
    "distributed.admin.tick.limit": "2h",
    "temporary-directory": str(LOCAL),
}
Files = dict[str, bytes]


def execute(task: str, shared: list[str], inputs: list[str], kept: list[str], *parents: Files) -> Files:
    with tempfile.TemporaryDirectory(dir=LOCAL) as name:
        folder = Path(name) if shared or inputs or kept else WORK
        for file in shared:
            (folder / file).symlink_to(WORK / file)
        held = {file: content for parent in parents for file, content in parent.items()}
        for file in inputs:
            (folder / file).write_bytes(held[file])
        if subprocess.run([TASK, task], cwd=folder).returncode != 0:
            raise RuntimeError(f"{task} failed")
        return {file: (folder / file).read_bytes() for file in kept}


def pick(names: list[str], files: Files) -> Files:
    return {name: files[name] for name in names}


def graph_of(lab: Lab) -> tuple[Any, list[str]]:
    workflow = lab.workflow
    moved = workflow.intermediates() if lab.moves_files else set()
    ranks = workflow.priorities(lab.knows_work)
    # Dask learns run times by the part of a key before its number.
    kinds = {kind: f"kind{'x' * place}" for place, kind in enumerate({task.kind: 0 for task in workflow.tasks})}
    keys = {task.id: f"{kinds[task.kind]}-{ranks[task.id]}" for task in workflow.tasks}
    kept = {task.id: [name for name in task.outputs if name in moved] for task in workflow.tasks}
    tasks, works = {}, defaultdict(list)
    picks: dict[str, Any] = {}
    for task in workflow.tasks:
        works[kinds[task.kind]].append(task.work / mean(SPEEDS.values()))
        parents = []
        for parent in task.parents:
            key = keys[parent]
            # A task that needs a small part of a large result is sent only that part.
            if sum(workflow.sizes[name] for name in kept[parent] if name not in task.inputs) > BYTES_A_SECOND:
                key = f"pick-{len(ranks) + len(picks)}"
                picks[key] = Task(key, pick, [n for n in kept[parent] if n in task.inputs], TaskRef(keys[parent]))
            parents.append(TaskRef(key))
        shared = [name for name in task.inputs + task.outputs if lab.moves_files and name not in moved]
        arguments = (task.id, shared, [name for name in task.inputs if name in moved], kept[task.id], *parents)
        # Dask keeps a "producer" at the scheduler until a worker is free, and sends any other task ahead to one.
        tasks[keys[task.id]] = Task(keys[task.id], execute, *arguments, _data_producer=True)
    if lab.knows_work:
        dask.config.set({"distributed.scheduler.default-task-durations": {k: mean(w) for k, w in works.items()}})
    with dask.annotate(priority=lambda key: int(key.rpartition("-")[2])):
        graph = HighLevelGraph.from_collections("workflow", tasks | picks)
    parents_ids = {parent for task in workflow.tasks for parent in task.parents}
    return graph, [key for task, key in keys.items() if task not in parents_ids]


async def work(node: str) -> None:
    async with Worker(
        f"tcp://{CONTROL['head']}:{PORT}", name=node, host=ADDRESSES[node], nthreads=1, memory_limit=0
    ) as worker:
        worker.periodic_callbacks["heartbeat"].stop()
        await worker.finished()


def keep_worker(lab: Lab, node: str) -> None:
    """Runs a worker whenever the owner is away. Forking saves each the second that importing Dask takes."""
    if os.fork():
        return
    for kind in ("net", "uts", "mnt"):
        if ctypes.CDLL(None).setns(os.open(f"/proc/{lab.pids[node]}/ns/{kind}", os.O_RDONLY), 0) != 0:
            os._exit(1)
    while True:
        if not (worker := os.fork()):
            os.setsid()
            asyncio.run(work(node))
            os._exit(0)
        while not (LOCAL / "retired").exists():
            time.sleep(0.5)
        os.killpg(worker, signal.SIGKILL)
        os.waitpid(worker, 0)
        while (LOCAL / "retired").exists():
            time.sleep(0.1)


async def drive(lab: Lab, graph: Any, last: list[str]) -> None:
    loop = asyncio.get_running_loop()
    async with (
        Scheduler(host=CONTROL["head"], port=PORT, dashboard=False) as scheduler,
        Client(scheduler.address, asynchronous=True) as client,
    ):

        def retire(node: str) -> None:
            """Dask copies the worker's results to the others, and then runs its tasks elsewhere."""
            asyncio.run_coroutine_threadsafe(scheduler.retire_workers(names=[node], close_workers=True), loop).result()
            (LAB / "disks" / node / "retired").touch()

        await client.wait_for_workers(len(SPEEDS))
        lab.ready()
        lab.begin(retire, lambda node: (LAB / "disks" / node / "retired").unlink())
        await client.gather(client.get(graph, last, sync=False))
        lab.finish()


def run(lab: Lab) -> None:
    lab.share_folder()
    dask.config.set(SETTINGS | ({"distributed.scheduler.bandwidth": BYTES_A_SECOND} if lab.moves_files else {}))
    graph, last = graph_of(lab)
    for node in SPEEDS:
        keep_worker(lab, node)
    asyncio.run(drive(lab, graph, last))
