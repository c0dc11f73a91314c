#!/usr/bin/env python3
"""The longest task first, on whichever of its fastest nodes has room.

    dandori run table.yaml --policy longest_first.py:choices=3
"""

import json
import sys
from typing import Any

Json = dict[str, Any]


def say(message: Json) -> None:
    print(json.dumps(message), flush=True)


def ask(question: Json) -> Json:
    say(question)
    return json.loads(sys.stdin.readline())


def claims_for(ids: list[str], choices: int | None, tasks: dict[str, Json]) -> list[Json]:
    claims = []
    for start in range(0, len(ids), 100):
        reply = ask({"ask": "seconds", "tasks": ids[start : start + 100]})
        for task, seconds in reply["seconds"].items():
            nodes = sorted(reply["usable"][task], key=seconds.get)
            if tasks[task]["spec"].get("ranks", 1) == 1:
                nodes = nodes[:choices]
            # With no node named, any node will do.
            claims.append({"task": task, "nodes": nodes, "position": -seconds[nodes[0]] if nodes else 0})
    return claims


def main() -> None:
    tasks: dict[str, Json] = {}
    while line := sys.stdin.readline():
        call = json.loads(line)
        parameters = dict(call["parameters"])
        choices = int(parameters.pop("choices", 0)) or None
        if parameters:
            say({"error": f"there is no parameter {min(parameters)}; the only one is choices"})
            continue
        for task in call["tasks"]:
            task["spec"] = task["spec"] or tasks[task["id"]]["spec"]
            tasks[task["id"]] = task
        # A claim stands until it is granted, so most calls need to look only at what has changed.
        afresh = call["nodesChanged"] or call["estimatesChanged"]
        waiting = [
            task["id"] for task in (tasks.values() if afresh else call["tasks"]) if task["phase"] in ("ready", "blocked")
        ]
        say({"replace": afresh, "claims": claims_for(waiting, choices, tasks)})


if __name__ == "__main__":
    main()
