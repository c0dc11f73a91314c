"""A Dandori domain of real agents on this machine, and what the benchmarks need to run other programs."""

import http.client
import json
import os
import re
import ssl
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

CGROUPS = Path("/sys/fs/cgroup")
PEERS_HOME = Path(os.environ.get("PEERS_HOME", Path.home() / ".cache/peers"))
PORT = 7470
# Some peers cannot be told where to listen, so they get a network with nothing but loopback. getaddrinfo does not
# count 127.0.0.1 as an address, and Slurm listens under the machine's name.
ISOLATED = ["unshare", "--net", "--uts", *["--map-root-user"] * (os.geteuid() != 0), "sh", "-c"]
ISOLATED += ['ip link set lo up && ip address add 127.0.0.2/8 dev lo && hostname localhost && exec "$@"', "sh"]


def verdict(met: bool, figure: str, bar: object) -> bool:
    print(f"{'met   ' if met else 'MISSED'}  {figure}  (bar: {bar})", flush=True)
    return met


def wait_until(condition: Callable[[], object], what: str, seconds: float = 300, every: float = 0.5) -> None:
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
    return str(done.stdout).strip()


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


def cgroup(name: str, stack: ExitStack) -> Path:
    """For the CPU. Below our own cgroup under version 1; under version 2, which forbids that, at the top."""
    own = re.search(r"^\d+:cpu(?:,cpuacct)?:/(.*)", Path("/proc/self/cgroup").read_text(), re.MULTILINE)
    group = (CGROUPS / "cpu" / own[1] if own else CGROUPS) / f"benchmark-{os.getpid()}-{name}"
    group.mkdir()

    def remove() -> None:
        wait_until(lambda: not (group / "cgroup.procs").read_text(), f"the processes in {group} to end", 60)
        for folder, _, _ in os.walk(group, topdown=False):
            os.rmdir(folder)

    stack.callback(remove)
    return group


def inside(group: Path) -> list[object]:
    """Put this before a command to run it in that cgroup."""
    return ["sh", "-c", 'echo $$ >"$0" && exec "$@"', group / "cgroup.procs"]


class Domain(ExitStack):
    """Stops its agents and its manager on exit."""

    def __init__(self, dandori: str, folder: Path) -> None:
        super().__init__()
        self.dandori = dandori
        self.folder = folder
        self.host = ""
        self.agents: list[subprocess.Popen[bytes]] = []
        folder.mkdir()

    def environment(self, home: str) -> dict[str, str]:
        return os.environ | {"DANDORI_HOME": str(self.folder / home)}

    def run(self, *words: object) -> str:
        return output([self.dandori, *words], env=self.environment("user"), cwd=self.folder)

    def json(self, *words: object) -> Any:
        return json.loads(self.run(*words, "--json"))

    def start(self, host: str = "127.0.0.1") -> None:
        self.callback(self.run, "stop", "--force")
        self.run("domain", "start", "--listen", f"{host}:{PORT}", "--no-local-node")
        self.host = host

    @cached_property
    def token(self) -> str:
        return self.run("token")

    def connect(self) -> http.client.HTTPSConnection:
        # A benchmark has a network of its own, with nobody else in it.
        anyone = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        anyone.check_hostname, anyone.verify_mode = False, ssl.CERT_NONE
        return http.client.HTTPSConnection(self.host, PORT, context=anyone)

    def call(self, request: str, over: http.client.HTTPSConnection | None = None, /, **fields: object) -> Any:
        """Asks the manager over HTTP, which saves starting a JVM."""
        with nullcontext(over) if over else closing(self.connect()) as manager:
            headers = {"Authorization": f"Bearer {self.token}"}
            manager.request("POST", f"/api/v1/{request}", json.dumps(fields).encode(), headers)
            reply = manager.getresponse()
            answer = reply.read()
        if reply.status != 200:
            raise SystemExit(f"{request} was refused: {answer!r}")
        return json.loads(answer)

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
            return [node["state"] for node in self.json("nodes")].count("up") == len(self.agents)

        wait_until(ready, "the agents", every=2)
        self.run("run", "--policy", "fifo", "--", "sleep", 0.5, ":::", *[0] * len(self.agents))
