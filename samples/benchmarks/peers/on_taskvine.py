"""A workflow under TaskVine. Tasks are submitted as their parents end, as its own graph executors do."""

import os
import sys
from graphlib import TopologicalSorter
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from domain import output, wait_until
from lab import HEAD, LOCAL, TASK, WORK, Lab
from ndcctools import taskvine
from scenario import SPEEDS, Task

WEB_PORT = 8000


def declare_files(lab: Lab, manager: Any) -> dict[str, Any]:
    """Workers fetch the inputs themselves, since the manager does nothing else while it sends a file."""
    lab.start("web", [sys.executable, "-m", "http.server", "--directory", WORK, WEB_PORT])
    wait_until(lambda: output(["ss", "-Hltn", f"sport = {WEB_PORT}"]), "the web server", every=0.1)
    workflow = lab.workflow
    files = {name: manager.declare_url(f"http://{HEAD}:{WEB_PORT}/{name}", cache=True) for name in workflow.sources()}
    files |= {name: manager.declare_temp() for name in workflow.intermediates()}
    return files | {name: manager.declare_file(str(WORK / name)) for name in workflow.results()}


def start_workers(lab: Lab, manager: Any) -> None:
    for node, speed in SPEEDS.items():
        worker = [
            Path(sys.executable).with_name("vine_worker"),
            "--cores=1",
            "--memory=1000",
            "--workspace",
            LOCAL / "vine",
        ]
        lab.start(node, [*lab.on(node), *worker, f"--disk={round(1000 * speed)}", HEAD, manager.port])
    wait_until(lambda: manager.wait(1) or manager.stats.total_cores == len(SPEEDS), "TaskVine's workers", 60, every=0)


def run(lab: Lab) -> None:
    os.environ["CATALOG_HOST"] = "127.0.0.1"  # The default is a public server.
    manager = taskvine.Manager(port=0)
    # It takes the free worker with the most disk, and the workers offer disk in proportion to their speeds.
    manager.set_scheduler("disk")
    manager.tune("transient-error-interval", 1)
    files = declare_files(lab, manager) if lab.moves_files else {}
    start_workers(lab, manager)
    priorities = lab.workflow.priorities(lab.knows_work)
    tasks = {task.id: task for task in lab.workflow.tasks}
    submitted: dict[str, Any] = {}

    def submit(task: Task) -> None:
        entry = taskvine.Task(f"exec {TASK} {task.id}" if files else f"cd {WORK} && exec {TASK} {task.id}")
        entry.set_tag(task.id)
        entry.set_cores(1)
        entry.set_priority(priorities[task.id])
        if files:
            for name in task.inputs:
                entry.add_input(files[name], name)
            for name in task.outputs:
                entry.add_output(files[name], name)
        manager.submit(entry)
        submitted[task.id] = entry

    def vacate(node: str) -> None:
        """The worker stays, so that none of its files has to be made again."""
        manager.block_host(node)
        for entry in submitted.values():
            if entry.state == "RUNNING" and entry.hostname == node:
                manager.cancel_by_task_id(entry.id)

    graph = TopologicalSorter({task.id: task.parents for task in tasks.values()})
    graph.prepare()
    # Only one thread may use the manager.
    news: SimpleQueue[tuple[Any, str]] = SimpleQueue()
    lab.ready()
    lab.begin(lambda node: news.put((vacate, node)), lambda node: news.put((manager.unblock_host, node)))
    while graph.is_active():
        while not news.empty():
            action, node = news.get()
            action(node)
        for ready in graph.get_ready():
            submit(tasks[ready])
        if ended := manager.wait(1):
            del submitted[ended.tag]
            if ended.successful():
                graph.done(ended.tag)
            elif ended.result == "cancelled":
                submit(tasks[ended.tag])
            else:
                raise SystemExit(f"{ended.tag} failed: {ended.result} {ended.output}")
    lab.finish()
