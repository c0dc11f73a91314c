"""The render sample on four nodes that CPU quotas slow down. No speed is declared: each agent measures its own."""

import os
import shutil
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from domain import Domain, cgroup, inside, verdict

QUOTAS = {"fast": 0.8, "half": 0.4, "slow": 0.2, "slowest": 0.1}
PERIOD_MICROSECONDS = 100_000
ABOVE_BOUND = 0.10


def limited(name: str, cpus: float, stack: ExitStack) -> Path:
    group = cgroup(name, stack)
    quota = round(cpus * PERIOD_MICROSECONDS)
    if (group / "cpu.cfs_quota_us").exists():
        (group / "cpu.cfs_quota_us").write_text(str(quota))
    else:
        (group / "cpu.max").write_text(f"{quota} {PERIOD_MICROSECONDS}")
    return group


def lower_bound(job: dict[str, Any]) -> float:
    """From the CPU time that the tasks took: compile and join run alone, and the tiles share all the quotas."""
    tiles: dict[str, float] = {task["id"]: task["cpuSeconds"] for task in job["tasks"]}
    alone = tiles.pop("compile") + tiles.pop("join")
    fastest = max(QUOTAS.values())
    return alone / fastest + max(sum(tiles.values()) / sum(QUOTAS.values()), max(tiles.values()) / fastest)


def agents_cpu_seconds(lab: Domain) -> float:
    fields = [Path(f"/proc/{agent.pid}/stat").read_text().split() for agent in lab.agents]
    return sum(int(ticks) for stat in fields for ticks in stat[13:15]) / os.sysconf("SC_CLK_TCK")


def measure(options: Namespace, folder: Path) -> bool:
    with ExitStack() as stack:
        groups = {name: limited(name, cpus, stack) for name, cpus in QUOTAS.items()}
        lab = stack.enter_context(Domain(options.dandori, folder / "lab"))
        lab.start()
        for name, group in groups.items():
            lab.add(name, under=inside(group))
        lab.warm_up()
        print("The render sample on nodes with CPU quotas")
        for node in sorted(lab.json("nodes"), key=lambda node: -node["speed"]):
            print(f"  {node['name']:8} quota {QUOTAS[node['name']]:.1f} CPUs, measured speed {node['speed']:.3f}")
        sample = lab.folder / "render"
        shutil.copytree(Path(__file__).parents[2] / "render", sample, ignore=shutil.ignore_patterns("out"))
        met = True
        for which in ("first run", "second run"):
            before = agents_cpu_seconds(lab)
            job = lab.json("run", sample / "table.yaml")
            own = agents_cpu_seconds(lab) - before
            shutil.rmtree(sample / "out")
            took, bound = job["ended"] - job["submitted"], lower_bound(job)
            figure = f"{which}: {took:.1f} s, {took / bound - 1:.1%} above the lower bound of {bound:.1f} s"
            figure += f"; the agents used {own:.1f} CPU seconds of the quotas"
            met &= verdict(took <= bound * (1 + ABOVE_BOUND), figure, f"{ABOVE_BOUND:.0%}")
    return met
