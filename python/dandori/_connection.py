"""The process of `dandori calls`, which finds the domain, submits tables and follows their tasks."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import subprocess
import threading
from collections.abc import Callable
from typing import Any

import cloudpickle

from dandori._command import program
from dandori._errors import DandoriError
from dandori._pickling import Spool

WORKER_VARIABLE = "DANDORI_PYTHON_WORKER"


class Connection:
    def __init__(self, folder: str) -> None:
        source = __loader__.get_data(os.path.join(os.path.dirname(__file__), "_worker.py"))  # type: ignore[name-defined]
        self._process = subprocess.Popen(
            [program(), "calls"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            env={
                **os.environ,
                WORKER_VARIABLE: source.decode(),
                "DANDORI_PYTHON_CLOUDPICKLE": os.path.dirname(os.path.abspath(cloudpickle.__path__[0])),
            },
            # Ctrl-C is the caller's to handle, and whatever kills the caller must leave this to cancel its jobs.
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._orders, self._news = self._process.stdin, self._process.stdout
        try:
            name, fields = self._receive()
            if name != "callsOpen":
                raise DandoriError(fields["message"])
        except BaseException:
            self._orders.close()
            self._news.close()
            raise
        self.spool = Spool(fields["spool"])
        self.cpus: int = fields["cpus"]

    def _receive(self) -> tuple[str, dict[str, Any]]:
        while (line := self._news.readline()).endswith(b"\n"):
            # Options of the JVM can make it print lines of its own.
            if line.startswith(b'{"call'):
                ((name, fields),) = json.loads(line).items()
                return name, fields
        return "callsBroken", {"message": f"'dandori calls' ended with status {self._process.wait()}"}

    def listen(self, hear: Callable[[str, dict[str, Any]], None]) -> threading.Thread:
        """The last thing heard is always callsBroken. The thread ends with the process."""

        def read() -> None:
            name = ""
            while name != "callsBroken":
                name, fields = self._receive()
                hear(name, fields)
            self._process.wait()
            self._news.close()

        thread = threading.Thread(target=read, name="dandori-news", daemon=True)
        thread.start()
        return thread

    def send(self, name: str, **fields: object) -> None:
        with contextlib.suppress(BrokenPipeError):  # The listener hears of that.
            self._orders.write(json.dumps({name: fields}).encode() + b"\n")
            self._orders.flush()

    def close(self) -> None:
        """The process then cancels the jobs that have not ended."""
        with contextlib.suppress(BrokenPipeError):
            self._orders.close()
        if self._process.returncode:
            shutil.rmtree(self.spool.folder, ignore_errors=True)
