"""Runs one workflow under Dask and prints its seconds. Needs Dask's Python: on_dask.py FILE SCALE FOLDER"""

import asyncio
import os
import subprocess
import sys
import time
from contextlib import AsyncExitStack
from pathlib import Path

import dask
import recording
from distributed import Client, Scheduler, Worker, get_worker

LOOPBACK = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
SETTINGS = {
    # Tasks wait at the scheduler, not behind a slow worker, and those that do wait there are soon stolen.
    "distributed.scheduler.worker-saturation": 1.0,
    "distributed.scheduler.work-stealing-interval": "100ms",
    # Nothing but scheduling uses the CPU.
    "distributed.scheduler.active-memory-manager.start": False,
    "distributed.worker.profile.enabled": False,
    "distributed.worker.memory.monitor-interval": "1h",
    "distributed.admin.system-monitor.interval": "1h",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.tick.interval": "1s",
}


def execute(command: str, *parents: None) -> None:
    subprocess.run(["/bin/sh", "-c", command], env=os.environ | {"NODE": get_worker().name}, check=True)


async def seconds(tasks: list[recording.Task]) -> float:
    async with AsyncExitStack() as cluster:
        scheduler = await cluster.enter_async_context(Scheduler(port=0, **LOOPBACK))
        for node in recording.SPEEDS:
            await cluster.enter_async_context(
                Worker(scheduler.address, name=node, nthreads=1, memory_limit=0, **LOOPBACK)
            )
        client = await cluster.enter_async_context(Client(scheduler.address, asynchronous=True))
        # Dask learns run times by the part of a key before its number.
        keys = {task.id: f"{task.kind}-{task.priority}" for task in tasks}
        graph = {keys[task.id]: (execute, task.command("NODE"), *map(keys.get, task.parents)) for task in tasks}
        began = time.monotonic()
        with dask.annotate(priority=lambda key: int(key.rpartition("-")[2])):
            layers = dask.highlevelgraph.HighLevelGraph.from_collections("workflow", graph)
        await client.gather(client.get(layers, list(graph), sync=False))
        return time.monotonic() - began


if __name__ == "__main__":
    dask.config.set(SETTINGS | {"temporary-directory": sys.argv[3]})
    print(asyncio.run(seconds(recording.read(Path(sys.argv[1]), float(sys.argv[2])))))
