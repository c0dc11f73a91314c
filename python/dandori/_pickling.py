"""Calls and their outcomes as bytes."""

from __future__ import annotations

import collections
import hashlib
import io
import os
import pickle
import sys
import threading
import types
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import cloudpickle

from dandori._errors import RemoteError, RemoteTraceback

# A checksum and a size.
Content = tuple[str, int]

# A part of a call that is this large travels by itself, and only once however many calls have it.
LARGE = 64 << 10


class Spool:
    """The folder in which contents wait to be sent, each for as long as someone holds it."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._holders: collections.Counter[str] = collections.Counter()
        self._lock = threading.Lock()

    def hold(self, data: bytes | memoryview) -> Content:
        digest = hashlib.sha256(data).hexdigest()
        with self._lock:
            if not self._holders[digest]:
                with open(os.path.join(self.folder, digest), "wb") as file:
                    file.write(data)
            self._holders[digest] += 1
        return digest, len(data)

    def release(self, contents: Iterable[Content]) -> None:
        with self._lock:
            for digest, _ in contents:
                self._holders[digest] -= 1
                if not self._holders[digest]:
                    del self._holders[digest]
                    os.unlink(os.path.join(self.folder, digest))

    def take(self, name: str) -> Any:
        path = os.path.join(self.folder, name)
        try:
            with open(path, "rb") as file:
                return pickle.load(file)
        finally:
            os.unlink(path)


@dataclass
class Pickled:
    """A function with its arguments, as they were when they were submitted."""

    # What the worker is given.
    parts: dict[str, Any]
    # Held in the spool for it.
    contents: list[Content]
    # The classes and the code that travel by value, since no node could import them.
    classes: list[type]
    code: list[types.CodeType]


class _CallPickler(cloudpickle.CloudPickler):  # type: ignore[misc]
    def __init__(self, spool: Spool) -> None:
        self.file = io.BytesIO()
        self.spool = spool
        self.result = Pickled({"pieces": [], "buffers": []}, [], [], [])
        super().__init__(self.file, protocol=5, buffer_callback=self._is_small)

    def _hold(self, data: bytes | memoryview) -> Content:
        self.result.contents.append(self.spool.hold(data))
        return self.result.contents[-1]

    def _is_small(self, buffer: pickle.PickleBuffer) -> bool:
        data = buffer.raw()
        if len(data) >= LARGE:
            self.result.parts["buffers"].append(self._hold(data))
        return len(data) < LARGE

    def reducer_override(self, value: object) -> Any:
        numpy: Any = sys.modules.get("numpy")
        if numpy is not None and isinstance(value, numpy.memmap) and value.mode in ("r+", "w+"):
            # Writes to the call's copy would never reach the file. This gives a view of it that refuses them.
            return numpy.broadcast_to, (numpy.asarray(value), value.shape)
        reduced = super().reducer_override(value)
        if reduced is not NotImplemented and isinstance(value, type):
            self.result.classes.append(value)
        elif reduced is not NotImplemented and isinstance(value, types.FunctionType):
            self.result.code.append(value.__code__)
        return reduced

    def add(self, value: object) -> None:
        """The pieces are read by one unpickler, so what they share here they share there."""
        self.dump(value)
        data = self.file.getvalue()
        self.file.seek(0)
        self.file.truncate()
        self.result.parts["pieces"].append(data if len(data) < LARGE else self._hold(data))


def pickle_call(
    spool: Spool, function: object, arguments: Sequence[object], keywords: Mapping[str, object], *, chunk: bool
) -> Pickled:
    """For a chunk, the arguments are rows of arguments."""
    pickler = _CallPickler(spool)
    try:
        for piece in (function, *([arguments] if chunk else arguments), keywords):
            pickler.add(piece)
        pickler.add(list(pickler.result.classes))
    except BaseException:
        spool.release(pickler.result.contents)
        raise
    pickler.result.parts["chunk"] = chunk
    return pickler.result


class _ResultUnpickler(pickle.Unpickler):
    def __init__(self, data: bytes, classes: Sequence[type]) -> None:
        super().__init__(io.BytesIO(data))
        self.classes = classes

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("__main__", "callers_class"):
            return self.classes.__getitem__
        return super().find_class(module, name)


def values_of(outcome: Mapping[str, Any], classes: Sequence[type]) -> list[Any]:
    values: list[Any] = _ResultUnpickler(outcome["values"], classes).load() if "values" in outcome else []
    return values


def error_of(outcome: Mapping[str, Any], classes: Sequence[type], place: str) -> BaseException | None:
    if "traceback" not in outcome:
        return None
    try:
        error = _ResultUnpickler(outcome["error"], classes).load()
    except Exception:
        error = None
    raised = error if isinstance(error, BaseException) else RemoteError(outcome["summary"])
    raised.__cause__ = RemoteTraceback(f"{place}\n{outcome['traceback'].rstrip()}")
    return raised
