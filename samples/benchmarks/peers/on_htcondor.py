"""A workflow under HTCondor and DAGMan, on the shared folder: HTCondor's own transfers keep no cache."""

import shutil
from pathlib import Path

from domain import PEERS_HOME, output, wait_until
from lab import LAB, LOCAL, TASK, WORK, Lab
from scenario import SPEEDS

SETTINGS = f"""
RELEASE_DIR = /usr
LIBEXEC = /usr/libexec/condor
LOCAL_DIR = {LOCAL}
LOG = {LOCAL}
LOCK = {LOCAL}
RUN = {LOCAL}
CONDOR_HOST = head
NETWORK_INTERFACE = eth1
ENABLE_IPV6 = false
CONDOR_DEVELOPERS = NONE
CONDOR_DEVELOPERS_COLLECTOR = NONE
UID_DOMAIN = lab
TRUST_UID_DOMAIN = true
FILESYSTEM_DOMAIN = lab
# Nothing is spent on security, durability or housekeeping.
SEC_DEFAULT_AUTHENTICATION_METHODS = CLAIMTOBE
SEC_DEFAULT_ENCRYPTION = OPTIONAL
SEC_DEFAULT_INTEGRITY = OPTIONAL
ALLOW_READ = *
ALLOW_WRITE = *
ALLOW_DAEMON = *
ALLOW_NEGOTIATOR = *
ALLOW_ADMINISTRATOR = *
CONDOR_FSYNC = false
USE_SHARED_PORT = false
USE_PROCD = false
BASE_CGROUP =
MOUNT_UNDER_SCRATCH =
ENABLE_KERNEL_TUNING = false
ENABLE_URL_TRANSFERS = false
RUNBENCHMARKS = false
STARTD_DETECT_GPUS =
SINGULARITY =
JAVA =
NUM_CPUS = 1
use FEATURE : StaticSlots
# Of the free nodes, a job gets the fastest.
STARTD_ATTRS = Speed
NEGOTIATOR_PRE_JOB_RANK = MY.Speed
NEGOTIATOR_CONSIDER_PREEMPTION = false
# Every cycle is as short as it can be.
NEGOTIATOR_INTERVAL = 1
NEGOTIATOR_MIN_INTERVAL = 1
NEGOTIATOR_CYCLE_DELAY = 0
NEGOTIATOR_UPDATE_AFTER_CYCLE = false
SCHEDD_MIN_INTERVAL = 0
SCHEDD_INTERVAL_TIMESLICE = 0.9
SHADOW_WORKLIFE = 0
DAGMAN_USER_LOG_SCAN_INTERVAL = 1
DAGMAN_MAX_SUBMITS_PER_INTERVAL = 1000
DAGMAN_MAX_JOBS_IDLE = 0
DAGMAN_USE_STRICT = 0
# Or a task's children would stay on its node, however slow.
DAGMAN_HOLD_CLAIM_TIME = 0
"""
SUBMIT = f"""
executable = {TASK}
arguments = $(JOB)
initialdir = {WORK}
transfer_executable = false
should_transfer_files = no
request_memory = 1
request_disk = 1
queue
"""


def condor(*command: object) -> list[object]:
    """With the /usr of the Debian that has HTCondor, and as an account that may submit."""
    usr = PEERS_HOME / "htcondor/usr"
    swap = ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" /usr && exec "$@"', usr]
    variables = ["env", "-i", "PATH=/usr/sbin:/usr/bin", f"CONDOR_CONFIG={LAB}/condor_config"]
    return [*swap, "chroot", "--userspec=daemon:daemon", "--skip-chdir", "/", *variables, *command]


def start_machine(lab: Lab, name: str, disk: Path, *variables: str) -> None:
    for folder in ("spool", "execute"):
        (disk / folder).mkdir(0o755)
        shutil.chown(disk / folder, "daemon", "daemon")
    lab.start(name, [*(lab.on(name) if name in SPEEDS else []), *condor(*variables, "condor_master", "-f")])


def write_dag(lab: Lab) -> None:
    priorities = lab.workflow.priorities(lab.knows_work)
    lines = [f"JOB {task.id} task.sub\nPRIORITY {task.id} {priorities[task.id]}" for task in lab.workflow.tasks]
    lines += [f"PARENT {' '.join(task.parents)} CHILD {task.id}" for task in lab.workflow.tasks if task.parents]
    (LOCAL / "task.sub").write_text(SUBMIT)
    (LOCAL / "day.dag").write_text("\n".join(lines) + "\n")


def run(lab: Lab) -> None:
    lab.share_folder()
    (LAB / "condor_config").write_text(SETTINGS)
    start_machine(lab, "head", LOCAL, "_CONDOR_DAEMON_LIST=MASTER COLLECTOR NEGOTIATOR SCHEDD")
    wait_until((LOCAL / "SchedLog").exists, "HTCondor's head")
    for node, speed in SPEEDS.items():
        start_machine(lab, node, LAB / "disks" / node, "_CONDOR_DAEMON_LIST=MASTER STARTD", f"_CONDOR_Speed={speed}")
    idle = condor("condor_status", "-af", "Activity")
    wait_until(lambda: output(idle).count("Idle") == len(SPEEDS), "HTCondor's nodes", every=1)
    write_dag(lab)
    lab.ready()
    output(condor("condor_submit_dag", "day.dag"))
    # DAGMan takes some seconds to start, which the clock leaves out.
    events = LOCAL / "day.dag.nodes.log"
    wait_until(lambda: events.exists() and events.stat().st_size, "DAGMan", every=0.1)
    lab.begin(
        lambda node: output(condor("condor_drain", "-fast", f"slot1@{node}")),
        lambda node: output(condor("condor_drain", "-cancel", f"slot1@{node}")),
    )
    lab.wait_for_tasks()
    lab.finish()
