"""The same sbatch, Nextflow and squeue on a real Slurm and on Dandori, each with four unequal nodes."""

import argparse
import json
import os
import re
import statistics
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

import on_slurm
from domain import Domain, output, verdict, wait_until

SPEEDS = {"n1": 4.0, "n2": 2.0, "n3": 1.0, "n4": 0.5}
CPUS = 2
ELEMENTS = 1000
QUEUED = 10_000
NEXTFLOW_SETTINGS = "process.executor = 'slurm'\nexecutor.pollInterval = '250 ms'\n"


def timed(command: Sequence[object], variables: Mapping[str, str], folder: Path) -> float:
    began = time.monotonic()
    output(command, env=variables, cwd=folder)
    return time.monotonic() - began


def array(variables: Mapping[str, str], folder: Path) -> float:
    """Until every element has written its file. Slurm's own `sbatch --wait` looks too seldom to be timed."""
    folder.mkdir()
    began = time.monotonic()
    output(["sbatch", f"--array=1-{ELEMENTS}", "--wrap", "echo $SLURM_ARRAY_TASK_ID"], env=variables, cwd=folder)
    wait_until(lambda: len(list(folder.glob("*.out"))) == ELEMENTS, "the array", every=0.1)
    wait_until(lambda: not output(["squeue", "--noheader"], env=variables), "the array's end", every=0.1)
    seconds = time.monotonic() - began
    if sorted(int(file.read_text()) for file in folder.glob("*.out")) != list(range(1, ELEMENTS + 1)):
        raise SystemExit(f"wrong output in {folder}")
    return seconds


def reconfigure(settings: str) -> None:
    Path(os.environ["SLURM_CONF"]).write_text(settings)
    output(["scontrol", "reconfigure"])
    on_slurm.open_partition()


def arrays(real: Mapping[str, str], ours: Mapping[str, str], folder: Path) -> bool:
    """The bar is for a new domain, and for Slurm as CI starts it: without the epilog it schedules once a second."""
    first, second = array(ours, folder / "array-first"), array(ours, folder / "array-second")
    tuned = array(real, folder / "array-tuned")
    with_epilog = Path(real["SLURM_CONF"]).read_text()
    reconfigure(with_epilog.replace("Epilog=/bin/true\n", ""))
    usual = array(real, folder / "array-usual")
    reconfigure(with_epilog)
    print(f"        Dandori {first:.1f} s, then {second:.1f} s; Slurm {usual:.1f} s, and {tuned:.1f} s with the epilog")
    return verdict(usual >= 5 * first, f"array of {ELEMENTS}: {usual / first:.1f} times sooner", 5)


def pipeline(nextflow: str, variables: Mapping[str, str], folder: Path) -> float:
    folder.mkdir()
    (folder / "nextflow.config").write_text(NEXTFLOW_SETTINGS)
    (folder / "nodes.json").write_text(json.dumps({"speeds": SPEEDS}))
    script = Path(__file__).resolve().with_name("pipeline.nf")
    return timed([nextflow, "run", script, "-params-file", "nodes.json"], variables, folder)


def fill_queue(domain: Domain, variables: Mapping[str, str]) -> None:
    """Separate jobs that sleep, sent over HTTP: so many calls of sbatch would take half an hour."""
    # It starts the scheduler, and takes one CPU.
    output(["sbatch", "--wrap", "sleep 3600"], env=variables, cwd=domain.folder)
    script = {"text": "#!/bin/sh\nsleep 3600\n", "input": "/dev/null", "output": "/dev/null", "error": "/dev/null"}
    slurm = {"script": script, "layout": {"cpusPerTask": 1}, "conditions": {}, "labels": {"partition": "all"}}
    scheduler = "dandori@" + next((domain.folder / "user/hosts").iterdir()).name
    spec = {"folder": "/", "policy": "auto:moves=false", "scheduler": scheduler, "slurm": slurm}
    with closing(domain.connect()) as manager:
        for number in range(1, QUEUED):
            named, element = spec | {"name": f"job-{number}"}, {"id": "batch", "run": "sleep 3600"}
            domain.call("submitSlurmJob", manager, key=str(number), spec=named, element=element)


def listing(domain: Domain, variables: Mapping[str, str]) -> float:
    fill_queue(domain, variables)
    if len(output(["squeue", "--noheader"], env=variables).splitlines()) != QUEUED:
        raise SystemExit("squeue does not list every job")
    return statistics.median(timed(["squeue"], variables, domain.folder) for _ in range(11))


def measure(options: argparse.Namespace, folder: Path) -> bool:
    met = []
    with on_slurm.cluster(folder / "slurm", SPEEDS, CPUS), Domain(options.dandori, folder / "dandori") as domain:
        on_slurm.open_partition()
        domain.start()
        for node, speed in SPEEDS.items():
            domain.add(node, "--speed", speed, cpus=CPUS)
        domain.warm_up()
        domain.run("slurm", "link", "links")
        real = dict(os.environ)
        ours = domain.environment("user") | {"PATH": f"{domain.folder}/links:{real['PATH']}"}

        if re.search(options.match, "array"):
            met.append(arrays(real, ours, folder))
        if re.search(options.match, "nextflow"):
            theirs = pipeline(options.nextflow, real, folder / "nextflow-slurm")
            for turn in ("first", "second"):
                own = pipeline(options.nextflow, ours, folder / f"nextflow-{turn}")
                met.append(verdict(own <= theirs, f"Nextflow, {turn} run: {own:.1f} s", f"Slurm's {theirs:.1f} s"))
        if re.search(options.match, "squeue"):
            own = listing(domain, ours)
            met.append(verdict(own <= 0.5, f"squeue with {QUEUED} jobs: {own:.2f} s", "0.5 s"))
    return all(met)
