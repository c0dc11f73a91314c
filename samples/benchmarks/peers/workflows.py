"""The recorded workflows, live, under each system. The systems take turns on the machine."""

import json
import re
import sys
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from queue import Queue
from statistics import geometric_mean

import recording
from domain import Domain, output, verdict

SYSTEMS = ["dandori", "slurm", "dask", "workqueue"]
# Tasks only sleep, so a system runs in several labs at once: as many as leave two cores mostly idle.
LABS = {"dandori": 1, "slurm": 3, "dask": 5, "workqueue": 5}
# For each agent, beforehand. Twelve new JVMs would otherwise compile their code at once on the same few cores.
WARM_TASKS = 400
SECONDS_BETWEEN_STARTS = 4
LEAD = 1.35
FROM_PLAN = 0.05


def write_table(file: Path, scale: float, folder: Path) -> Path:
    tasks = [
        {"id": t.id, "run": t.command("DANDORI_NODE"), "work": t.work, "kind": f"{file.stem} {t.kind}", "after": t.parents}
        for t in recording.read(file, scale)
    ]
    (folder / file.name).write_text(json.dumps({"name": file.stem, "tasks": tasks}))
    return folder / file.name


def scale_for(file: Path, seconds: float, lab: Domain) -> float:
    """The factor on the recorded run times that makes auto's plan so long."""
    nodes = [{"name": name, "speed": speed} for name, speed in recording.SPEEDS.items()]
    domain = lab.folder / f"nodes-{file.name}"
    domain.write_text(json.dumps({"nodes": nodes}))
    return seconds / lab.json("plan", write_table(file, 1, lab.folder), "--domain", domain, "--budget", "2s")["makespan"]


def start(lab: Domain) -> None:
    lab.start()
    for name, speed in recording.SPEEDS.items():
        lab.add(name, "--speed", speed)
    lab.warm_up()
    lab.run("run", "-q", "--policy", "fifo", "--array", f"1-{WARM_TASKS * len(recording.SPEEDS)}", "--", "true;")


def under_dandori(file: Path, scale: float, idle: Queue[Domain]) -> float:
    lab = idle.get()
    try:
        job = lab.json("run", write_table(file, scale, lab.folder))
    finally:
        idle.put(lab)
    if job["policyUsed"] != "auto":
        raise SystemExit(f"{file.name} ran under {job['policyUsed']}")
    return job["ended"] - job["submitted"]


def python_of(system: str, options: Namespace) -> Path:
    environments = {"dask": "dask", "workqueue": "cctools"}
    return options.environments / environments[system] / "bin/python" if system in environments else Path(sys.executable)


def ticks() -> tuple[int, int]:
    """The time that the machine's CPUs have been idle, and all their time."""
    counts = [int(word) for word in Path("/proc/stat").read_text().split()[1:9]]
    return counts[3] + counts[4], sum(counts)


def under(system: str, scales: dict[Path, float], options: Namespace, folder: Path) -> dict[Path, float]:
    files = list(scales)
    count = min(LABS[system], len(files))
    idle: Queue[Domain] = Queue()

    def run(file: Path) -> float:
        number = files.index(file)
        time.sleep(SECONDS_BETWEEN_STARTS * number if number < count else 0)
        if system == "dandori":
            took = under_dandori(file, scales[file], idle)
        else:
            scratch = folder / f"{system}-{number}"
            scratch.mkdir()
            driver = Path(__file__).with_name(f"on_{system}.py")
            command = [python_of(system, options), driver, file, scales[file], scratch, 7000 + 20 * number]
            took = float(output(command).split()[-1])
        print(f"{file.stem} under {system}: {took:.1f} s\n", end="", file=sys.stderr)
        return took

    with ExitStack() as stack:
        for number in range(count if system == "dandori" else 0):
            lab = stack.enter_context(Domain(options.dandori, folder / f"lab-{number}"))
            start(lab)
            idle.put(lab)
        pool = ThreadPoolExecutor(count)
        stack.callback(pool.shutdown, cancel_futures=True)
        before = ticks()
        times = dict(zip(files, pool.map(run, files)))
        unused, total = (now - then for now, then in zip(ticks(), before))
    print(f"the machine was {unused / total:.0%} idle under {system}", flush=True)
    return times


def measure(options: Namespace, folder: Path) -> bool:
    files = [file for file in options.data.glob("wfformat/*.json") if re.search(options.match, file.name)]
    if not files:
        raise SystemExit(f"no workflow in {options.data / 'wfformat'} matches")
    for system in options.systems:
        if not python_of(system, options).exists():
            raise SystemExit(f"{system} is not installed: run {options.peers / system} install")
    # The largest take the peers longest, so they go first.
    files.sort(key=lambda file: -file.stat().st_size)

    with Domain(options.dandori, folder / "plans") as planner:
        scales = {file: scale_for(file, options.seconds, planner) for file in files}
    times = {system: under(system, scales, options, folder) for system in options.systems}
    return report(times, sorted(files), options.seconds)


def report(times: dict[str, dict[Path, float]], files: list[Path], planned: float) -> bool:
    print(f"{f'Recorded workflows, each planned at {planned:g} s':46}" + "".join(f"{name:>11}" for name in times))
    for file in files:
        print(f"  {file.stem:44}" + "".join(f"{row[file]:9.1f} s" for row in times.values()))
    ours = times.pop("dandori", None)
    if ours is None:
        return True
    worst = max((took / planned - 1 for took in ours.values()), key=abs)
    met = verdict(abs(worst) <= FROM_PLAN, f"the worst job is {worst:+.1%} from its plan", f"{FROM_PLAN:.0%}")
    for system, row in times.items():
        lead = geometric_mean(row[file] / ours[file] for file in files)
        met &= verdict(lead >= LEAD, f"{lead:.2f} times as fast as {system}, geometric mean", LEAD)
    return met
