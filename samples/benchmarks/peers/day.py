"""A lab's day under each system, and each of its ingredients alone. scenario.py says what the day is."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from subprocess import PIPE
from typing import Any

import scenario
from domain import cgroup, inside, output, verdict
from lab import ticks

SYSTEMS = ["dandori", "slurm", "htcondor", "dask", "taskvine"]
STAGES = {"day": scenario.INGREDIENTS, "nodes": ()} | {name: (name,) for name in scenario.INGREDIENTS}
SUBSET = "srasearch|ilmn"  # Two that have few tasks, and that no system takes long over.
HERE = Path(__file__).resolve().parent
# bash is the first process, to collect the orphans. Everything in the lab dies with it.
NAMESPACES = ["unshare", "--net", "--mount", "--uts", "--ipc", "--pid", "--fork", "--kill-child", "--mount-proc"]
NAMESPACES += ["bash", "-c", '"$@"; exit', "bash"]
LONGEST = 8  # lengths, after which a run counts as stuck
LEAD, WITHOUT_WORK, FROM_PLAN = 1.5, 1.10, 0.05

Result = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    stage: str
    system: str
    recording: Path
    workflow: scenario.Workflow

    def key(self) -> Result:
        return {"stage": self.stage, "system": self.system, "workflow": self.workflow.name}

    def __str__(self) -> str:
        return f"{self.stage}-{self.system}-{self.workflow.name}"


def set_weight(group: Path, weight: int) -> None:
    if (group / "cpu.weight").exists():
        (group / "cpu.weight").write_text(str(weight))
    else:
        (group / "cpu.shares").write_text(str(10 * weight))


class Labs:
    """Builds labs one at a time, with the CPU that the running ones leave."""

    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.building = threading.Lock()
        self.started: list[subprocess.Popen[str]] = []
        self.stopped = False

    def stop(self) -> None:
        self.stopped = True
        for lab in self.started:
            lab.kill()

    def wait_for_idle(self) -> None:
        while self.options.idle > 0 and not self.stopped:
            before = ticks()
            time.sleep(1)
            idle, total = (now - then for now, then in zip(ticks(), before, strict=True))
            if idle >= self.options.idle * total:
                return

    def start(self, trial: Trial, folder: Path, group: Path) -> subprocess.Popen[str]:
        options = self.options
        python = options.environments / "python/bin/python" if trial.system in ("dask", "taskvine") else sys.executable
        command = [*inside(group), *NAMESPACES, python, HERE / "lab.py", trial.system, trial.recording, options.seconds]
        words = [str(word) for word in (*command, folder, *STAGES[trial.stage])]
        variables = os.environ | {"DANDORI": options.dandori, "PEERS_HOME": str(options.environments)}
        with open(folder / "errors.log", "w") as errors:
            self.started.append(
                subprocess.Popen(words, stdin=PIPE, stdout=PIPE, stderr=errors, text=True, env=variables)
            )
        return self.started[-1]

    def run(self, trial: Trial, folder: Path) -> Result:
        with ExitStack() as stack:
            with self.building:
                self.wait_for_idle()
                if self.stopped:
                    return {"error": "stopped"}
                group = cgroup(str(trial), stack)
                set_weight(group, 1 if self.options.idle > 0 else 100)
                lab = self.start(trial, folder, group)
                stack.callback(lab.wait)
                stack.callback(lab.kill)
                assert lab.stdout is not None
                lab.stdout.readline()
            set_weight(group, 100)
            try:
                printed = lab.communicate("\n", LONGEST * trial.workflow.length + 120)[0]
            except subprocess.TimeoutExpired:
                return {"error": "it did not end"}
        if lab.returncode != 0:
            return {"error": (folder / "errors.log").read_text()[-2000:]}
        return dict(json.loads(printed.splitlines()[-1]))


def trials_of(options: Namespace) -> list[Trial]:
    workflows = {file: scenario.read(file, options.seconds) for file in options.data.glob("wfformat/*.json")}
    # The longest go first.
    chosen = sorted(workflows.items(), key=lambda pair: (-pair[1].length, -max(task.work for task in pair[1].tasks)))
    trials = [
        Trial(stage, system, file, workflow)
        for stages, pattern in ((["day"], ""), (list(STAGES)[1:], options.subset))
        for file, workflow in chosen
        if re.search(options.match, workflow.name) and re.search(pattern, workflow.name)
        for stage in stages
        if stage in options.stages
        for system in options.systems
    ]
    if not trials:
        raise SystemExit(f"no workflow in {options.data / 'wfformat'} matches; see docs/internals/benchmarks/peers.md")
    return trials


def measure(options: Namespace, folder: Path) -> bool:
    trials = trials_of(options)
    for system, needed in {"htcondor": "htcondor", "dask": "python", "taskvine": "python"}.items():
        if system in options.systems and not (options.environments / needed).exists():
            raise SystemExit(f"{system} is not installed: run {HERE / 'install'}")
    output(["cc", "-O3", "-Wall", "-Werror", "-o", folder / "task", HERE / "task.c"])
    kept = options.results or folder
    kept.mkdir(parents=True, exist_ok=True)
    labs = Labs(options)

    def run(trial: Trial) -> Result:
        saved = kept / f"{trial}.json"
        if not saved.exists():
            # Dandori commits to a real disk. The peers are spared that.
            scratch = (folder if trial.system == "dandori" else Path(memory)) / str(trial)
            scratch.mkdir()
            shutil.copy(folder / "task", scratch)
            result = trial.key() | labs.run(trial, scratch)
            print(f"{trial}: {result.get('error', round(result.get('seconds', 0), 1))}\n", end="", file=sys.stderr)
            logs = kept / f"{trial}.logs"
            logs.mkdir(exist_ok=True)
            for log in (
                *scratch.glob("log"),
                *scratch.glob("*.json"),
                *scratch.glob("**/*.log"),
                *scratch.glob("local/*Log"),
            ):
                shutil.copy(log, logs)
            shutil.rmtree(scratch)
            if "error" in result:
                return result
            saved.write_text(json.dumps(result))
        return dict(json.loads(saved.read_text()))

    with tempfile.TemporaryDirectory(dir="/dev/shm") as memory, ThreadPoolExecutor(options.labs) as pool:
        try:
            results = list(pool.map(run, trials))
        finally:
            labs.stop()
    return report([each for each in results if "error" not in each], trials) and all("error" not in r for r in results)


def report(results: list[Result], trials: list[Trial]) -> bool:
    workflows = {trial.workflow.name: trial.workflow for trial in trials}
    systems = list(dict.fromkeys(trial.system for trial in trials))
    times = {(each["stage"], each["workflow"], each["system"]): each["seconds"] for each in results}
    met = True
    for stage, ingredients in STAGES.items():
        names = [name for name in sorted(workflows) if all((stage, name, system) in times for system in systems)]
        if not names:
            continue
        columns = {system: [times[stage, name, system] for name in names] for system in systems}
        peers = [column for system, column in columns.items() if system != "dandori"]
        if peers:
            columns["best peer"] = [min(row) for row in zip(*peers, strict=True)]
        columns["bound"] = [workflows[name].lower_bound(ingredients) for name in names]
        means = {title: geometric_mean(column) for title, column in columns.items()}
        print(f"\n{stage + ', in seconds':30}" + "".join(f"{title:>11}" for title in columns))
        for place, name in enumerate(names):
            print(f"  {name:28}" + "".join(f"{column[place]:11.1f}" for column in columns.values()))
        print(f"  {'geometric mean':28}" + "".join(f"{mean:11.1f}" for mean in means.values()))
        idle = [each["idle"] for each in results if each["stage"] == stage]
        print(f"  the machine was {min(idle):.0%} to {max(idle):.0%} idle during these runs")
        if "dandori" in means and peers:
            print(f"  {'against Dandori':28}" + "".join(f"{mean / means['dandori']:11.2f}" for mean in means.values()))
            lead = min(means[system] for system in systems if system != "dandori") / means["dandori"]
            if stage == "day":
                met &= verdict(lead >= LEAD, f"{lead:.2f} times as fast as the peer with the best mean", LEAD)

    exact = {name: times["nodes", name, "dandori"] for name in workflows if ("nodes", name, "dandori") in times}
    if ratios := [times[key] / exact[name] for name in exact if (key := ("no-work", name, "dandori")) in times]:
        ratio = geometric_mean(ratios)
        met &= verdict(ratio <= WITHOUT_WORK, f"without work, Dandori takes {ratio:.2f} times as long", WITHOUT_WORK)
    for each in results:
        if "planned" in each:
            over = each["jobSeconds"] / each["planned"] - 1
            met &= verdict(
                abs(over) <= FROM_PLAN, f"{each['workflow']} is {over:+.1%} from its plan", f"{FROM_PLAN:.0%}"
            )
    return met
