#!/usr/bin/env python3
"""A whole user scheduler, in place of Dandori's own: it speaks the claims protocol itself.

It sees all its jobs together, and serves the one with the least work left first: each free CPU,
fastest first, goes to that job's longest ready task.

    python3 scheduler.py mine &                 # or: scheduler.py mine ./dandori
    dandori run table.yaml --scheduler mine
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

# The protocol leaves out every field that is 0, false or empty.
Json = dict[str, Any]


@dataclass
class Job:
    tasks: list[Json] = field(default_factory=list)
    ready: set[int] = field(default_factory=set)
    unfinished: set[int] = field(default_factory=set)
    barred: set[str] = field(default_factory=set)

    def take(self, delta: Json) -> None:
        for task in delta.get("added", []):
            self.unfinished.add(len(self.tasks))
            if not task.get("after"):
                self.ready.add(len(self.tasks))
            self.tasks.append(task)
        for update in delta.get("updates", []):
            index = update.get("index", 0)
            (self.ready.add if update.get("ready") else self.ready.discard)(index)
            if update["state"] not in ("waiting", "running", "suspended"):
                self.unfinished.discard(index)
        self.barred.update(bar["node"] for bar in delta.get("bars", []))

    def work(self, index: int) -> float:
        return self.tasks[index].get("work", 1)


def is_plain(task: Json) -> bool:
    return not any(need in task for need in ("cpus", "gpus", "memory", "exclusive", "ranks", "requires"))


def plans(jobs: dict[str, Job], nodes: dict[str, Json]) -> Iterator[Json]:
    by_speed = sorted((node for node in nodes.values() if node.get("open")), key=lambda node: -node["speed"])
    free = [node["name"] for node in by_speed for _ in range(node["free"].get("cpus", 0))]
    for name, job in sorted(jobs.items(), key=lambda item: sum(map(item[1].work, item[1].unfinished))):
        claims: list[Json] = []
        for index in sorted(job.ready, key=job.work, reverse=True):
            claim = {"task": job.tasks[index]["id"], "position": len(claims)}
            if not is_plain(job.tasks[index]) or job.barred:
                claims.append(claim)  # No node is named, so the manager finds one that fits.
            elif free:
                claims.append(claim | {"nodes": [free.pop(0)]})
        yield {"plan": {"job": name, "replace": True, "claims": claims}}


def main(name: str, dandori: str = "dandori") -> int:
    link = subprocess.Popen([dandori, "claims"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
    assert link.stdin and link.stdout

    def send(message: Json) -> None:
        print(json.dumps(message), file=link.stdin, flush=True)

    nodes: dict[str, Json] = {}
    jobs: dict[str, Job] = {}
    send({"attach": {"name": name}})
    for line in link.stdout:
        message = json.loads(line)
        if "view" not in message:
            print(line, end="", file=sys.stderr)
            continue
        view = message["view"]
        for gone in view.get("gone", []):
            nodes.pop(gone, None)
        nodes.update((entry["node"]["name"], entry["node"]) for entry in view.get("nodes", []))
        for delta in view.get("jobs", []):
            if "spec" in delta:
                jobs[delta["job"]] = Job()
                send({"policyReport": {"job": delta["job"], "policyUsed": "least-work-left"}})
            jobs[delta["job"]].take(delta)
            if delta.get("ended"):
                del jobs[delta["job"]]
        if not view.get("more"):
            for plan in plans(jobs, nodes):
                send(plan)
        send({"seen": {"version": view["version"]}})
    return link.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:3]) if len(sys.argv) > 1 else __doc__)
