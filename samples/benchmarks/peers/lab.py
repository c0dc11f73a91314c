"""Runs one workflow under one system, in a lab of its own. day.py starts it in new namespaces.

    lab.py SYSTEM RECORDING SECONDS FOLDER [INGREDIENT...]

This process is the head. A node has its own network, name and mounts. The head and the nodes see, under /run/lab:

    task, tasks/ID    the program, and each task's work, inputs and outputs. No system is shown the latter.
    log               when each task started, had read, had computed and was done, and where
    work/             the workflow's folder. With the ingredient `files`, a node has an empty one in its place.
    local/            the machine's own disk. `node` has its name and speed, and `owner` marks the owner's visit.
"""

import filecmp
import importlib
import json
import math
import os
import random
import shutil
import subprocess
import sys
import threading
import time
import traceback
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import scenario
from domain import output, wait_until

LAB = Path("/run/lab")
TASK, LOG, WORK, LOCAL = (LAB / name for name in ("task", "log", "work", "local"))
ADDRESSES = {name: f"198.18.0.{number}" for number, name in enumerate(scenario.MEGABITS, 1)}
# Messages do not shrink as the files do. So where a peer can keep the two apart, its messages are not limited.
CONTROL = {name: f"198.18.1.{number}" for number, name in enumerate(scenario.MEGABITS, 1)}
HEAD = ADDRESSES["head"]
FILE_PORT = 2049


def ticks() -> tuple[int, int]:
    """The time that the machine's CPUs have been idle, and all their time."""
    counts = [int(word) for word in Path("/proc/stat").read_text().split()[1:9]]
    return counts[3] + counts[4], sum(counts)


def cpu_seconds() -> float:
    """Of all the lab's processes, and the children that they have waited for."""
    lines = subprocess.run("cat /proc/[0-9]*/stat", shell=True, capture_output=True, text=True).stdout.splitlines()
    return sum(int(word) for line in lines for word in line.rpartition(")")[2].split()[11:15]) / os.sysconf(
        "SC_CLK_TCK"
    )


class Lab:
    """Nothing is stopped or unmounted here: it all ends with the namespaces."""

    def __init__(self, workflow: scenario.Workflow, ingredients: Sequence[str]) -> None:
        self.workflow = workflow
        self.knows_work = "no-work" not in ingredients
        self.moves_files = "files" in ingredients
        self.visits = workflow.visits() if "owners" in ingredients else []
        self.pids: dict[str, int] = {}
        self.figures: dict[str, float] = {}
        self.began = 0.0
        self.before: tuple[int, int, int, float] = (0, 0, 0, 0)

    def on(self, node: str) -> list[object]:
        """Put this before a command to run it on that node."""
        return ["nsenter", "--net", "--mount", "--uts", "--target", self.pids[node], f"--wdns={LOCAL}"]

    def start(self, name: str, command: Sequence[object], **options: Any) -> subprocess.Popen[bytes]:
        with open(LAB / f"{name}.log", "ab") as log:
            words = [str(word) for word in command]
            return subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options)

    def write_workflow(self) -> None:
        """Also runs it, without sleeping, for the files to expect."""
        sizes = self.workflow.sizes
        for task in self.workflow.tasks:
            reads = "".join(f"< {name}\n" for name in task.inputs)
            writes = "".join(f"{name} {sizes[name]}\n" for name in task.outputs)
            (LAB / "tasks" / task.id).write_text(f"{task.work}\n{reads}>\n{writes}")
        for name in self.workflow.sources():
            (WORK / name).write_bytes(random.Random(name).randbytes(sizes[name]))
        shutil.copytree(WORK, LAB / "expected")
        (LOCAL / "node").write_text(f"head {math.inf}")
        output(["xargs", "-n1", TASK], input="\n".join(task.id for task in self.workflow.tasks), cwd=LAB / "expected")
        for name in self.workflow.intermediates():
            (LAB / "expected" / name).unlink()
        LOG.write_text("")

    def build_node(self, node: str) -> None:
        disk = LAB / "disks" / node
        (disk / "work").mkdir(parents=True)
        (disk / "node").write_text(f"{node} {scenario.SPEEDS[node]}")
        (disk / "machine-id").write_text(uuid.uuid4().hex)
        steps = [f"hostname {node}", f"mount --bind {disk} {LOCAL}", f"mount --bind {disk}/machine-id /etc/machine-id"]
        steps += [f"mount --bind {disk}/work {WORK}"] * self.moves_files
        steps += ["echo", "exec sleep infinity"]
        holder = subprocess.Popen(
            ["unshare", "--net", "--mount", "--uts", "sh", "-c", " && ".join(steps)], stdout=subprocess.PIPE
        )
        if not (holder.stdout and holder.stdout.readline()):
            raise SystemExit(f"could not make {node}")
        self.pids[node] = holder.pid

    def connect(self) -> None:
        """Every machine, the head too, has a link to one switch, limited in each direction, and one to another."""
        # With ARP, a switch would answer for the head's address, past the head's link.
        output(
            ["ip", "-batch", "-"],
            input="link add files up arp off type bridge\nlink add control up arp off type bridge",
        )
        for name in ADDRESSES:
            pid, inside = (self.pids[name], self.on(name)) if name in self.pids else (os.getpid(), [])
            ports, ends = "", "link set lo up\n"
            for switch, end, address in (("files", "eth0", ADDRESSES[name]), ("control", "eth1", CONTROL[name])):
                ports += f"link add {switch}-{name} up master {switch} type veth peer name {end} netns {pid}\n"
                ends += f"link set {end} up\naddress add {address}/24 dev {end}\n"
            output(["ip", "-batch", "-"], input=ports)
            output([*inside, "ip", "-batch", "-"], input=ends)
            if self.moves_files:
                limit = ["root", "tbf", "rate", f"{scenario.MEGABITS[name]}mbit", "burst", "32kb", "latency", "100ms"]
                output(["tc", "qdisc", "add", "dev", f"files-{name}", *limit])
                output([*inside, "tc", "qdisc", "add", "dev", "eth0", *limit])

    def build(self, folder: Path) -> None:
        # No system gets cgroups: those of different labs would meet, and would outlast them.
        for hidden in ("/run", "/sys/fs/cgroup"):
            output(["mount", "-t", "tmpfs", "-o", "mode=755", "none", hidden])
        output(["mount", "--mkdir", "--bind", folder, LAB])
        for made in (WORK, LOCAL, LAB / "tasks"):
            made.mkdir()
        os.chdir(LOCAL)
        (LAB / "hosts").write_text("127.0.0.1 localhost\n" + "".join(f"{at} {name}\n" for name, at in CONTROL.items()))
        output(["mount", "--bind", LAB / "hosts", "/etc/hosts"])
        output(["hostname", "head"])
        self.write_workflow()
        for node in scenario.SPEEDS:
            self.build_node(node)
        self.connect()

    def share_folder(self) -> None:
        """Mounts the head's folder on every node, as NFS would: unencrypted, and cached in the node's memory."""
        if not self.moves_files:
            return
        listen = f"TCP-LISTEN:{FILE_PORT},fork,nodelay,backlog=50"
        self.start("files", ["socat", listen, "EXEC:/usr/lib/openssh/sftp-server,nofork"])
        wait_until(lambda: output(["ss", "-Hltn", f"sport = {FILE_PORT}"]), "the file server", every=0.1)
        for node in scenario.SPEEDS:
            options = (
                f"directport={FILE_PORT},kernel_cache,dir_cache=no,attr_timeout=3600,entry_timeout=3600,allow_other"
            )
            output([*self.on(node), "sshfs", "-o", options, f"{HEAD}:{WORK}", WORK])

    def readings(self) -> tuple[int, int, int, float]:
        ports = [line.split() for line in Path("/proc/net/dev").read_text().splitlines() if "files-" in line]
        return *ticks(), sum(int(port[1]) for port in ports), cpu_seconds()

    def ready(self) -> None:
        """The system is up and idle. day.py answers when the lab has its full share of the CPU."""
        self.figures["cpuSecondsBefore"] = cpu_seconds()
        print("ready", flush=True)
        input()

    def begin(self, comes: Callable[[str], object], leaves: Callable[[str], object]) -> None:
        """Starts the clock. The two functions tell the system of an owner."""

        def visit(node: str, since: float, until: float) -> None:
            mark = LAB / "disks" / node / "owner"
            try:
                time.sleep(since)
                mark.touch()
                comes(node)
                time.sleep(max(0, self.began + until - time.monotonic()))
                mark.unlink()
                leaves(node)
            except BaseException:
                traceback.print_exc()
                os._exit(1)

        self.before = self.readings()
        self.began = time.monotonic()
        for each in self.visits:
            threading.Thread(target=visit, args=(each.node, each.comes, each.leaves), daemon=True).start()

    def wait_for_tasks(self) -> None:
        """For systems whose tasks write straight to the head. It spares them the time to notice the last end."""
        left = {task.id for task in self.workflow.tasks}
        with open(LOG) as log:
            while left:
                time.sleep(0.2)
                for _, node, task, event in map(str.split, log.readlines()):
                    if event == "failed":
                        raise SystemExit(f"{task} failed on {node}")
                    if event == "done":
                        left.discard(task)

    def finish(self) -> NoReturn:
        """Stops the clock, checks the results, prints the figures and ends the lab."""
        seconds = time.monotonic() - self.began
        idle, total, sent, cpu = (now - then for now, then in zip(self.readings(), self.before, strict=True))
        for name in self.workflow.results():
            if not (WORK / name).exists() or not filecmp.cmp(WORK / name, LAB / "expected" / name, shallow=False):
                raise SystemExit(f"the result {name} is missing or wrong")
        events = [line.split() for line in LOG.read_text().splitlines()]
        if missing := {task.id for task in self.workflow.tasks} - {each[2] for each in events if each[3] == "done"}:
            raise SystemExit(f"{len(missing)} tasks were never done")
        restarts = sum(each[3] == "started" for each in events) - len(self.workflow.tasks)
        measured = {"seconds": seconds, "idle": idle / total, "megabytes": sent / 1e6, "cpuSeconds": cpu}
        print(json.dumps(self.figures | measured | {"restarts": restarts, "began": self.began}), flush=True)
        os._exit(0)


def main(system: str, recording: str, seconds: str, folder: str, *ingredients: str) -> None:
    os.umask(0)  # HTCondor runs nothing as root.
    lab = Lab(scenario.read(Path(recording), float(seconds)), ingredients)
    driver = importlib.import_module(f"on_{system}")
    lab.build(Path(folder))
    driver.run(lab)


if __name__ == "__main__":
    main(*sys.argv[1:])
