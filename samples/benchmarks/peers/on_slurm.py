"""Runs one workflow under Slurm and prints its seconds. Needs root: on_slurm.py FILE SCALE FOLDER PORT

The controller listens on PORT, and the twelve nodes on the ports after it.
"""

import os
import signal
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import recording
from domain import daemon, output, wait_until


def configuration(folder: Path, port: int, speeds: Mapping[str, float], cpus: int) -> str:
    # Slurm takes the free node of least weight.
    nodes = "\n".join(
        f"NodeName={node} NodeHostname=localhost NodeAddr=127.0.0.1 Port={port + number}"
        f" CPUs={cpus} Weight={round(100 / speed)}"
        for number, (node, speed) in enumerate(speeds.items(), 1)
    )
    return f"""
ClusterName=lab
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={port}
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
def cluster(folder: Path, port: int, speeds: Mapping[str, float], cpus: int = 1) -> Iterator[Path]:
    """Runs a Slurm whose partition is down. Gives the file in which it lists the jobs that have ended."""
    (folder / "state").mkdir()
    (folder / "slurm.conf").write_text(configuration(folder, port, speeds, cpus))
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
            daemons.enter_context(daemon(["slurmd", "-D", "-N", node], folder / f"{node}.log"))
        wait_until(lambda: output(["sinfo", "--noheader", "--format=%t"]) == "idle", "Slurm's nodes", 120)
        yield ended


def seconds(tasks: list[recording.Task], folder: Path, port: int) -> float:
    with cluster(folder, port, recording.SPEEDS) as ended:
        # The partition is down meanwhile, so the clock leaves the submissions out.
        jobs: dict[str, str] = {}
        for task in tasks:
            command = ["nice", "-n", 19, "sbatch", "--parsable", "--output=/dev/null", f"--priority={task.priority}"]
            if task.parents:
                command.append("--dependency=afterok:" + ":".join(jobs[parent] for parent in task.parents))
            jobs[task.id] = output([*command, "--wrap", task.command("SLURMD_NODENAME")])
        began = time.monotonic()
        output(["scontrol", "update", "PartitionName=lab", "State=UP"])
        states: list[str] = []
        with open(ended) as log:

            def finished() -> bool:
                states.extend(word for word in log.read().split() if word.startswith("JobState="))
                if set(states) - {"JobState=COMPLETED"}:
                    raise SystemExit(f"a Slurm job failed: {set(states)}")
                return len(states) == len(tasks)

            wait_until(finished, "Slurm's jobs", 3600, every=0.1)
        return time.monotonic() - began


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    print(seconds(recording.read(Path(sys.argv[1]), float(sys.argv[2])), Path(sys.argv[3]), int(sys.argv[4])))
