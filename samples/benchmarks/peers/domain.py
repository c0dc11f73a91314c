"""A Dandori domain of real agents on this machine, and what the benchmarks need to run other programs."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any


def verdict(met: bool, figure: str, bar: object) -> bool:
    print(f"{'met   ' if met else 'MISSED'}  {figure}  (bar: {bar})", flush=True)
    return met


def wait_until(condition: Callable[[], object], what: str, seconds: float = 600, every: float = 0.5) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"gave up waiting for {what}")
        time.sleep(every)


def output(command: Sequence[object], **options: Any) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, **options)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(words)[:200]} failed:\n{done.stderr[-2000:]}")
    return done.stdout.strip()


@contextmanager
def daemon(command: Sequence[object], log: Path, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with open(log, "wb") as file:
        words = [str(word) for word in command]
        process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=file, stderr=file, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


class Domain(ExitStack):
    """Stops its agents and its manager on exit."""

    def __init__(self, dandori: str, folder: Path) -> None:
        super().__init__()
        self.dandori = dandori
        self.folder = folder
        self.agents: list[subprocess.Popen[bytes]] = []
        folder.mkdir()

    def environment(self, home: str) -> dict[str, str]:
        return os.environ | {"DANDORI_HOME": str(self.folder / home)}

    def run(self, *words: object) -> str:
        return output([self.dandori, *words], env=self.environment("user"), cwd=self.folder)

    def json(self, *words: object) -> Any:
        return json.loads(self.run(*words, "--json"))

    def start(self) -> None:
        self.callback(self.run, "stop", "--force")
        self.run("domain", "start", "--listen", "127.0.0.1:0", "--no-local-node")

    def add(self, name: str, *options: object, under: Sequence[object] = (), cpus: int = 1) -> None:
        """Starts the agent of a node; `under` is a command that it is run through."""
        command = [*under, self.dandori, "agent", "--join", self.run("node", "invite"), "--name", name]
        command += ["--cpus", cpus, "--dedicated", *options]
        agent = daemon(command, self.folder / f"{name}.log", env=self.environment(name), cwd=self.folder)
        self.agents.append(self.enter_context(agent))

    def warm_up(self) -> None:
        """Waits for the nodes, and gives each a task: the scheduler starts with the first job."""

        def ready() -> bool:
            if any(agent.poll() is not None for agent in self.agents):
                raise SystemExit("an agent ended:\n" + "".join(log.read_text() for log in self.folder.glob("*.log")))
            return sum(node["state"] == "up" for node in self.json("nodes")) == len(self.agents)

        wait_until(ready, "the agents", every=2)
        self.run("run", "--policy", "fifo", "--", "sleep", 0.5, ":::", *[0] * len(self.agents))
