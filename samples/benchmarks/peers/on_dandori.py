"""A workflow under Dandori: a new domain, with its usual settings, whose agents have run nothing."""

import json
import os
from pathlib import Path

from domain import Domain, output, wait_until
from lab import HEAD, LAB, LOCAL, TASK, WORK, Lab
from scenario import SPEEDS


def write_table(lab: Lab) -> Path:
    tasks = [
        {"id": task.id, "run": [str(TASK), task.id], "kind": task.kind, "inputs": task.inputs, "outputs": task.outputs}
        | ({"work": task.work} if lab.knows_work else {})
        for task in lab.workflow.tasks
    ]
    files = {name: {"temporary": True} for name in sorted(lab.workflow.intermediates())}
    (WORK / "table.json").write_text(json.dumps({"tasks": tasks, "files": files}))
    return WORK / "table.json"


def hide_load(lab: Lab, node: str) -> None:
    """An agent would take the other labs' CPU use for load on its node, though that slows no sleeping task."""
    still = LAB / "disks" / node / "stat"
    still.write_text(Path("/proc/stat").read_text())
    output([*lab.on(node), "mount", "--bind", still, "/proc/stat"])


def run(lab: Lab) -> None:
    table = write_table(lab)
    domain = Domain(os.environ["DANDORI"], LOCAL / "domain")
    if lab.knows_work and not lab.moves_files and not lab.visits:
        nodes = [{"name": name, "speed": speed} for name, speed in SPEEDS.items()]
        (LOCAL / "nodes.json").write_text(json.dumps({"nodes": nodes}))
        lab.figures["planned"] = domain.json("plan", table, "--domain", LOCAL / "nodes.json", "--budget", "2s")[
            "makespan"
        ]
    domain.start(HEAD)
    invite = domain.run("node", "invite", "--uses", len(SPEEDS))
    for node, speed in SPEEDS.items():
        agent = [
            domain.dandori,
            "agent",
            "--join",
            invite,
            "--name",
            node,
            "--cpus",
            1,
            "--speed",
            speed,
            "--dedicated",
        ]
        hide_load(lab, node)
        lab.start(node, [*lab.on(node), *agent], env=os.environ | {"DANDORI_HOME": str(LOCAL / "agent")})
    wait_until(lambda: sum(node["up"] for node in domain.call("listNodes")["nodes"]) == len(SPEEDS), "the agents")
    lab.ready()
    # What `dandori node pause NODE` and `node resume NODE` send.
    lab.begin(lambda node: domain.call("pauseNode", node=node), lambda node: domain.call("resumeNode", node=node))
    report = output([domain.dandori, "run", table, "--json"], env=domain.environment("user"), cwd=WORK)
    (LAB / "job.json").write_text(report)
    job = json.loads(report)
    if job["policyUsed"] != "auto":
        raise SystemExit(f"the job ran under {job['policyUsed']}")
    lab.figures["jobSeconds"] = job["ended"] - job["submitted"]
    lab.finish()
