"""The task that runs some calls: its row in a table, and what its end means for each call."""

from __future__ import annotations

import json
import os
import pickle
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dandori._connection import WORKER_VARIABLE
from dandori._future import Call
from dandori._pickling import Content, Spool

_PROGRAM = f"import os; exec(compile(os.environ.pop('{WORKER_VARIABLE}'), '<dandori worker>', 'exec'))"


@dataclass(eq=False)
class Task:
    id: str
    calls: list[Call]
    # How long it may go on starting calls. It gives back the rest.
    seconds: float
    job: str = ""

    def row(self, spool: Spool, folder: str) -> tuple[dict[str, Any], Content, set[Content]]:
        """Its fields, its order to the worker, which is now held in the spool, and the contents that this names."""
        shape = self.calls[0].shape
        contents = {shape.environment.code}.union(*(call.pickled.contents for call in self.calls))
        order = {
            "calls": [call.pickled.parts for call in self.calls],
            "contents": sorted(contents),
            "code": shape.environment.code,
            "folder": folder,
            "seconds": self.seconds,
            "watched": shape.watched,
        }
        digest, size = spool.hold(pickle.dumps(order, 5))
        fields = {"folder": "any", "work": len(self.calls), **json.loads(shape.fields)}
        requires = fields.setdefault("requires", {})
        paths = requires.get("paths", [])
        requires["paths"] = [*shape.environment.required_paths, *([paths] if isinstance(paths, str) else paths)]
        flags = ["-O"] * sys.flags.optimize + ["-s"] * sys.flags.no_user_site + ["-E"] * sys.flags.ignore_environment
        run = [sys.executable, *flags, "-c", _PROGRAM, digest, str(size)]
        return {**fields, "id": self.id, "kind": shape.kind, "run": run}, (digest, size), contents


def missed_file(call: Call, outcome: Mapping[str, Any], folder: str) -> str:
    """A file that the call looked for in a private folder, and that it would have found in the caller's."""
    for path, listed in (outcome.get("sought") or {}).items():
        whole = os.path.normpath(os.path.join(folder, path))
        if listed is None and os.path.exists(whole) and not _leads_to_sent(whole, call):
            return str(path)
        if listed is not None and os.path.isdir(whole) and os.access(whole, os.R_OK):
            for name in sorted(set(os.listdir(whole)) - {*listed, ".dandori", "__pycache__"}):
                return os.path.normpath(os.path.join(path, name))
    return ""


def _leads_to_sent(path: str, call: Call) -> bool:
    """A module that resolves its own __file__ looks at each folder on the way."""
    return any((sent + os.sep).startswith(path + os.sep) for sent in call.shape.environment.sent)
