#!/usr/bin/env python3
"""Draws what each node did in runs that `run day --results` has kept, one above the other, as SVG.

chart.py RECORDING RESULTS SYSTEM... > day.svg
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import scenario

NAMES = {"dandori": "Dandori", "slurm": "Slurm", "htcondor": "HTCondor", "dask": "Dask", "taskvine": "TaskVine"}
LEFT, WIDTH, ROW, HEADING = 70, 780, 9, 28
DONE, OWNER = "#2859c0", "#f3d9a4"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{words}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.0f}" width="{max(0.6, width):.1f}" height="{ROW - 2}" fill="{colour}"/>'


def finished(log: Path, began: float) -> Iterator[tuple[str, float, float]]:
    """The node, start and end of each attempt that was done."""
    starts: dict[tuple[str, str], float] = {}
    for time, node, task, event in map(str.split, log.read_text().splitlines()):
        if event == "started":
            starts[node, task] = float(time) - began
        elif event == "done":
            yield node, starts[node, task], float(time) - began


def draw(workflow: scenario.Workflow, results: Path, systems: list[str]) -> Iterator[str]:
    runs = {system: json.loads((results / f"day-{system}-{workflow.name}.json").read_text()) for system in systems}
    scale = WIDTH / max(run["seconds"] for run in runs.values())
    panel = HEADING + ROW * len(scenario.SPEEDS)
    height = panel * len(systems) + HEADING
    yield f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 12}" height="{height}"'
    yield ' font-family="sans-serif" font-size="11"><rect width="100%" height="100%" fill="white"/>'
    for place, (system, run) in enumerate(runs.items()):
        top = place * panel + HEADING
        rows = {node: top + ROW * row for row, node in enumerate(scenario.SPEEDS)}
        yield text(LEFT, top - 7, f"{NAMES[system]}: {run['seconds']:.0f} s", 'font-size="14" font-weight="bold"')
        for speed, node in {speed: node for node, speed in reversed(scenario.SPEEDS.items())}.items():
            yield text(8, rows[node] + ROW - 1, f"speed {speed:g}")
        for visit in workflow.visits():
            stay = min(visit.leaves, run["seconds"]) - visit.comes
            yield bar(LEFT + scale * visit.comes, rows[visit.node], scale * stay, OWNER)
        for node, start, end in finished(results / f"day-{system}-{workflow.name}.logs/log", run["began"]):
            yield bar(LEFT + scale * start, rows[node], scale * (end - start) - 1, DONE)
        yield f'<path d="M{LEFT + scale * run["seconds"]:.0f} {top}v{panel - HEADING}" stroke="black"/>'
    for left, colour, meaning in ((LEFT, DONE, "a task that finished"), (LEFT + 170, OWNER, "the owner is there")):
        yield bar(left, height - 16, 20, colour) + text(left + 26, height - 9, meaning)
    yield "</svg>"


if __name__ == "__main__":
    if len(sys.argv) < 4 or not set(sys.argv[3:]) <= NAMES.keys():
        sys.exit(__doc__)
    print("\n".join(draw(scenario.read(Path(sys.argv[1])), Path(sys.argv[2]), sys.argv[3:])))
