"""A real Slurm at its quickest, and a workflow under it. Needs root."""

import os
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from domain import daemon, output, wait_until
from lab import CONTROL, LAB, TASK, WORK, Lab
from scenario import SPEEDS

PORT = 16800


def configuration(folder: Path, speeds: Mapping[str, float], cpus: int, lab: Lab | None) -> str:
    # Slurm takes the free node of least weight.
    nodes = "\n".join(
        f"NodeName={node} Port={PORT + number} CPUs={cpus} Weight={round(100 / speed)} "
        + (f"NodeAddr={CONTROL[node]}" if lab else "NodeHostname=localhost NodeAddr=127.0.0.1")
        for number, (node, speed) in enumerate(speeds.items(), 1)
    )
    return f"""
ClusterName=lab
SlurmctldHost={"head" if lab else "localhost(127.0.0.1)"}
SlurmctldPort={PORT}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldDebug=error
SlurmdDebug=error
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/pgid
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/ended
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerType=sched/builtin
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,default_queue_depth=10000
# The end of an epilog makes the controller schedule at once, and not at its next tick.
Epilog=/bin/true
EpilogMsgTime=1
SlurmdParameters=config_overrides
{nodes}
PartitionName=lab Nodes=ALL Default=YES State=DOWN
"""


@contextmanager
def cluster(folder: Path, speeds: Mapping[str, float], cpus: int = 1, lab: Lab | None = None) -> Iterator[Path]:
    """Runs a Slurm whose partition is down, on a lab or on loopback. Gives the file that lists the ended jobs."""
    (folder / "state").mkdir(parents=True)
    (folder / "slurm.conf").write_text(configuration(folder, speeds, cpus, lab))
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")  # Unused, but looking for them would fail.
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    os.chdir(folder)
    ended = folder / "ended"
    with ExitStack() as daemons:
        output(["mungekey", "--create", "--keyfile", "munge.key"])
        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        munged = ["munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files]
        daemons.enter_context(daemon(munged, folder / "munged.log"))
        wait_until((folder / "munge.socket").exists, "munged", 60)
        daemons.enter_context(daemon(["slurmctld", "-D"], folder / "slurmctld.log"))
        wait_until(ended.exists, "slurmctld", 60)
        for node in speeds:
            (folder / f"spool-{node}").mkdir()
            slurmd = [*(lab.on(node) if lab else []), "slurmd", "-D", "-N", node]
            daemons.enter_context(daemon(slurmd, folder / f"{node}.log"))
        wait_until(lambda: output(["sinfo", "--noheader", "--format=%t"]) == "idle", "Slurm's nodes", 120)
        yield ended


def open_partition() -> None:
    output(["scontrol", "update", "PartitionName=lab", "State=UP"])


def vacate(node: str) -> None:
    output(["scontrol", "update", f"NodeName={node}", "State=DRAIN", "Reason=owner"])
    for job in output(["squeue", "--noheader", "--nodelist", node, "--states=running", "--format=%i"]).split():
        # It may have ended meanwhile.
        if subprocess.run(["scontrol", "requeue", job]).returncode == 0:
            while output(["squeue", "--noheader", "--states=all", "--jobs", job, "--format=%T"]) == "COMPLETING":
                time.sleep(0.1)
            # A requeued job would otherwise wait for two minutes.
            subprocess.run(["scontrol", "update", f"JobId={job}", "StartTime=now"])


def run(lab: Lab) -> None:
    lab.share_folder()
    priorities = lab.workflow.priorities(lab.knows_work)
    with cluster(LAB / "slurm", SPEEDS, lab=lab):
        # The partition is down meanwhile, so the clock leaves the submissions out.
        jobs: dict[str, str] = {}
        for task in lab.workflow.tasks:
            command = ["sbatch", "--parsable", "--requeue", "--output=/dev/null", f"--priority={priorities[task.id]}"]
            if task.parents:
                command.append("--dependency=afterok:" + ":".join(jobs[parent] for parent in task.parents))
            jobs[task.id] = output([*command, "--wrap", f"exec {TASK} {task.id}"], cwd=WORK)
        lab.ready()
        lab.begin(vacate, lambda node: output(["scontrol", "update", f"NodeName={node}", "State=UNDRAIN"]))
        open_partition()
        lab.wait_for_tasks()
        lab.finish()
