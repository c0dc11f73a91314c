"""A recorded workflow as tasks that sleep on the lab's twelve nodes. Every system is given this and nothing else."""

import json
import re
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter
from pathlib import Path

SPEEDS = {f"n{number:02}": speed for number, speed in enumerate([4, 4, 2, 2, 2, 1, 1, 1, 1, 0.5, 0.5, 0.5])}


@dataclass(frozen=True)
class Task:
    id: str
    kind: str
    work: float
    parents: list[str]
    priority: int
    """From 1 up; highest for the task with the longest path of work from its start to the workflow's end."""

    def command(self, variable: str) -> str:
        """A line for sh, where that variable names the node."""
        sleeps = " ".join(f"{node}) exec sleep {self.work / speed:.6f};;" for node, speed in SPEEDS.items())
        return f"case ${variable} in {sleeps} *) exit 1;; esac"


def read(file: Path, scale: float) -> list[Task]:
    """The tasks of a WfFormat file, parents first."""
    recording = json.loads(file.read_text())["workflow"]
    work = {run["id"]: round(run["runtimeInSeconds"] * scale, 6) for run in recording["execution"]["tasks"]}
    entries = {entry["id"]: entry for entry in recording["specification"]["tasks"]}
    order = TopologicalSorter({id: entry["parents"] for id, entry in entries.items()}).static_order()
    tasks = [
        Task(id, re.sub(r"_(ID)?[0-9]+$", "", entries[id]["name"]), work[id], entries[id]["parents"], 0) for id in order
    ]
    path = dict(work)
    for task in reversed(tasks):
        for parent in task.parents:
            path[parent] = max(path[parent], work[parent] + path[task.id])
    priorities = {id: place for place, id in enumerate(sorted(path, key=path.__getitem__), 1)}
    return [replace(task, priority=priorities[task.id]) for task in tasks]
