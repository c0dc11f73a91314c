"""A lab's day: what every system is asked to do. Nothing here depends on any of the systems.

Nodes    Twelve of one CPU, with the SPEEDS below, and a head that runs no task. Every system is told the speeds.
Times    A task takes its recorded run time, scaled, divided by its node's speed. Each workflow is scaled so that its
         `length` is 180 s, or a quarter of a second for each task if that is more. The length is the larger of all
         the work spread over all the nodes, and the longest chain on a fastest node.
Files    The inputs lie on the head, and the clock stops when the files that no task reads are there. The rest may
         stay anywhere. The lab has gigabit links, the head's too, and 100 Mbit/s to its three slowest nodes. Links
         run at a fiftieth of that. Files shrink by the same factor, and also scale with the times, so that moving
         and computing keep the proportion that they would have in that lab.
Owners   During each workflow, four owners come: one to a node drawn from each three in order of speed. Each comes
         once, between 0.1 and 0.9 lengths from the start, and stays for 0.25 to 1 length. No task may advance there
         meanwhile, but the node may hand out its files. Nobody is told beforehand, or for how long. No task can save
         its state.
Told     The graph, each task's kind and the names of its files, and the sizes of the files that exist. No run times.

The day has three INGREDIENTS. Without `no-work`, run times are told exactly. Without `files`, every node has the
head's folder as if on its own disk. Without `owners`, nobody comes.

    scenario.py RECORDINGS OUT      writes each workflow's day as a scenario for `dandori simulate`
"""

import json
import random
import re
import sys
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

INGREDIENTS = ("no-work", "files", "owners")
SPEEDS = {f"n{number:02}": speed for number, speed in enumerate([4, 4, 2, 2, 2, 1, 1, 1, 1, 0.5, 0.5, 0.5], 1)}
SHRINK = 50
MEGABITS = {"head": 1000 / SHRINK} | {node: (1000 if speed >= 1 else 100) / SHRINK for node, speed in SPEEDS.items()}
SECONDS = 180.0
SMALLEST_FILE = 8  # It holds a checksum of what its task read.


@dataclass(frozen=True)
class Task:
    id: str
    kind: str
    work: float
    parents: list[str]
    inputs: list[str]
    outputs: list[str]


@dataclass(frozen=True)
class Visit:
    node: str
    comes: float
    leaves: float


@dataclass(frozen=True)
class Workflow:
    name: str
    tasks: list[Task]
    """Parents come first."""
    sizes: dict[str, int]
    length: float

    def sources(self) -> set[str]:
        return self.sizes.keys() - {name for task in self.tasks for name in task.outputs}

    def results(self) -> set[str]:
        return self.sizes.keys() - {name for task in self.tasks for name in task.inputs}

    def intermediates(self) -> set[str]:
        return self.sizes.keys() - self.sources() - self.results()

    def visits(self) -> list[Visit]:
        draw = random.Random(self.name)
        visits = []
        for first in range(0, len(SPEEDS), 3):
            node = list(SPEEDS)[first + int(3 * draw.random())]
            comes = draw.uniform(0.1, 0.9) * self.length
            visits.append(Visit(node, comes, comes + draw.uniform(0.25, 1) * self.length))
        return visits

    def lower_bound(self, ingredients: Collection[str]) -> float:
        """No system can end sooner: by the longest chain, or by the work that the nodes can do between their owners."""
        visits = self.visits() if "owners" in ingredients else []
        work = sum(task.work for task in self.tasks)
        bound = self.length
        for _ in range(100):
            lost = sum(SPEEDS[each.node] * max(0, min(bound, each.leaves) - each.comes) for each in visits)
            bound = max(bound, (work + lost) / sum(SPEEDS.values()))
        return bound

    def priorities(self, knows_work: bool) -> dict[str, int]:
        """For the peers, from 1 up: by the longest path to the end, in work or else in tasks, then by bytes read."""
        own = {task.id: task.work if knows_work else 1 for task in self.tasks}
        path = dict(own)
        for task in reversed(self.tasks):
            for parent in task.parents:
                path[parent] = max(path[parent], own[parent] + path[task.id])
        ranked = sorted(self.tasks, key=lambda task: (path[task.id], sum(self.sizes[name] for name in task.inputs)))
        return {task.id: place for place, task in enumerate(ranked, 1)}


def kind_of(entry: dict[str, Any], run: dict[str, Any]) -> str:
    """The program, where that is a name and not a whole script; or else the task's name without its number."""
    program: str = run.get("command", {}).get("program", "")
    return program if re.fullmatch(r"\S+", program) else re.sub(r"_(ID)?[0-9]+$", "", entry["name"])


def read(file: Path, seconds: float = SECONDS) -> Workflow:
    """A WfFormat recording, scaled. Tasks and files get plain names, since each system forbids other characters."""
    recording = json.loads(file.read_text())["workflow"]
    runs = {run["id"]: run for run in recording["execution"]["tasks"]}
    entries = {entry["id"]: entry for entry in recording["specification"]["tasks"]}
    order = list(TopologicalSorter({key: entry["parents"] for key, entry in entries.items()}).static_order())
    chain: dict[str, float] = {}
    for key in order:
        chain[key] = runs[key]["runtimeInSeconds"] + max((chain[each] for each in entries[key]["parents"]), default=0)
    spread = sum(run["runtimeInSeconds"] for run in runs.values()) / sum(SPEEDS.values())
    length = seconds * max(1, len(order) / 4 / SECONDS)
    scale = length / max(spread, max(chain.values()) / max(SPEEDS.values()))

    ids = {key: f"t{number}" for number, key in enumerate(order, 1)}
    used = Counter(name for entry in entries.values() for name in entry["inputFiles"] + entry["outputFiles"])
    files = [each for each in recording["specification"]["files"] if used[each["id"]]]
    names = {each["id"]: f"f{number}" for number, each in enumerate(files, 1)}
    tasks = [
        Task(
            ids[key],
            kind_of(entries[key], runs[key]),
            round(runs[key]["runtimeInSeconds"] * scale, 6),
            [ids[parent] for parent in entries[key]["parents"]],
            [names[name] for name in dict.fromkeys(entries[key]["inputFiles"])],
            [names[name] for name in entries[key]["outputFiles"]],
        )
        for key in order
    ]
    sizes = {names[each["id"]]: max(SMALLEST_FILE, round(each["sizeInBytes"] * scale / SHRINK)) for each in files}
    return Workflow(re.sub(r"-(chameleon|dirt02|001)", "", file.stem), tasks, sizes, length)


def for_simulator(workflow: Workflow, folder: Path) -> None:
    tasks = [
        {"id": t.id, "run": "true", "kind": t.kind, "work": t.work, "inputs": t.inputs, "outputs": t.outputs}
        for t in workflow.tasks
    ]
    temporary = workflow.intermediates()
    files = {name: {"size": size, "temporary": name in temporary} for name, size in workflow.sizes.items()}
    (folder / f"{workflow.name}.table.json").write_text(json.dumps({"tasks": tasks, "files": files}))
    day = {
        "nodes": [{"name": n, "speed": speed, "bandwidth": f"{MEGABITS[n]:g} Mbit/s"} for n, speed in SPEEDS.items()],
        "jobs": [{"table": f"{workflow.name}.table.json", "hideWork": True}],
        "events": [
            {"what": "owner", "nodes": visit.node, "at": visit.comes, "for": visit.leaves - visit.comes}
            for visit in workflow.visits()
        ],
        "owners": {"moveAfter": 0, "resumeAfter": 0},
    }
    (folder / f"{workflow.name}.json").write_text(json.dumps(day, indent=1))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    for recorded in Path(sys.argv[1]).glob("*.json"):
        for_simulator(read(recorded), Path(sys.argv[2]))
