"""What the tests share."""

from __future__ import annotations

import functools
import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

import dandori

PATIENCE = 120


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)


def hold(name: str) -> str:
    """Shows that it has started, and waits for the file 'go'."""
    Path(name).touch()
    until(Path("go").exists)
    return name


def jobs_not_ended() -> list[object]:
    jobs: list[object] = json.loads(subprocess.check_output(["dandori", "jobs", "--json"]))
    return jobs


def start_script(text: str) -> subprocess.Popen[str]:
    """In a process group of its own, as a terminal would."""
    imports = f"import sys; sys.path.append({os.path.dirname(__file__)!r}); import dandori; from support import hold\n"
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [sys.executable, "-c", imports + text], stdout=pipe, stderr=pipe, text=True, start_new_session=True
    )


def enter_new_folder(afterwards: Callable[..., None]) -> None:
    folder = tempfile.TemporaryDirectory()
    afterwards(folder.cleanup)
    afterwards(os.chdir, os.getcwd())
    os.chdir(folder.name)


class WithOneExecutor(unittest.TestCase):
    executor: dandori.Executor

    @classmethod
    def setUpClass(cls) -> None:
        enter_new_folder(cls.addClassCleanup)
        cls.executor = dandori.Executor()
        cls.addClassCleanup(cls.executor.terminate)


class InAFolder(unittest.TestCase):
    def setUp(self) -> None:
        enter_new_folder(self.addCleanup)

    @functools.cached_property
    def executor(self) -> dandori.Executor:
        executor = dandori.Executor()
        self.addCleanup(executor.terminate)
        return executor
