"""The program that a task of calls runs.

Its text travels in the job's environment, so a node needs no copy of this package, and it imports nothing from it. It
gets its calls from the manager and returns their outcomes there, over the socket that every task has.
"""

from __future__ import annotations

import os
import sys
import time

BEGAN = time.monotonic()

if __name__ == "__main__":
    # A file of the job's folder must not stand in for a module below, and the caller may have added to its own path.
    sys.path[:] = [*filter(None, sys.path), os.environ.pop("DANDORI_PYTHON_CLOUDPICKLE")]

import contextlib
import copyreg
import hashlib
import importlib.machinery
import importlib.util
import io
import json
import pickle
import signal
import socket
import types

import cloudpickle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any, BinaryIO, TypeVar

    T = TypeVar("T")
    # A checksum and a size.
    Content = tuple[str, int]

# In a task's errors, what follows this line reaches the caller as exceptions, and is not printed there again.
FAILURES_FOLLOW = "--- The calls that failed ---\n"

LARGEST_FRAME = 1 << 20
LARGEST_PACK_RESULT = 64 << 20
SHELL_SIGNS = str.maketrans(dict.fromkeys("<>|;&()='\"", " "))
MOST_PATHS_NOTED = 1000
STARTS_PER_SLICE = 20
LONGEST_SLICE = 120
TRIES_OF_THE_MANAGER = 300


class Manager:
    """The few requests of the line protocol that a task of calls needs."""

    def __init__(self, stream: io.BufferedRWPair) -> None:
        self.stream = stream
        self.job = os.environ["DANDORI_JOB"]
        self.ask("hello", version=1, role="client", token=os.environ["DANDORI_TASK_TOKEN"])

    @staticmethod
    def patiently(exchange: Callable[[Manager], T]) -> T:
        """Waits out a restart of the manager."""
        for _ in range(TRIES_OF_THE_MANAGER):
            try:
                with socket.socket(socket.AF_UNIX) as connection:
                    connection.settimeout(None)
                    connection.connect(os.environ["DANDORI_SOCKET"])
                    with connection.makefile("rwb") as stream:
                        return exchange(Manager(stream))
            except OSError as error:
                problem = error
                time.sleep(2)
        sys.exit(f"cannot reach the manager: {problem}")

    def ask(self, request: str, **fields: object) -> None:
        self.stream.write(json.dumps({request: fields}).encode() + b"\n")
        self.await_answer()

    def await_answer(self) -> None:
        self.stream.flush()
        line = self.stream.readline()
        if not line.endswith(b"\n"):
            raise ConnectionError("the connection was closed")
        refusal = json.loads(line).get("refusal")
        if refusal and refusal["code"] == "unavailable":
            raise ConnectionError(refusal["message"])
        if refusal:
            sys.exit(f"the manager refused: {refusal['message']}")

    def read(self, size: int) -> bytes:
        data = self.stream.read(size)
        if len(data) < size:
            raise ConnectionError("the transfer was cut short")
        return data

    def get(self, content: Content) -> bytearray:
        digest, size = content
        self.ask(
            "getContents", job=self.job, files=[{"path": f".dandori/calls/{digest}", "digest": digest, "size": size}]
        )
        data = bytearray()
        while length := int.from_bytes(self.read(4), "big", signed=True):
            if length == -1:
                self.await_answer()
            data += self.read(max(0, length))
        if hashlib.sha256(data).hexdigest() != digest:
            sys.exit("the call was damaged on its way from the caller")
        return data

    def give(self, value: bytes) -> None:
        content = {"digest": hashlib.sha256(value).hexdigest(), "size": len(value)}
        self.ask("returnValue", job=self.job, content=content)
        self.ask("putContents", job=self.job, hold="job", contents=[content])
        for start in range(0, len(value), LARGEST_FRAME):
            frame = value[start : start + LARGEST_FRAME]
            self.stream.write(len(frame).to_bytes(4, "big") + frame)
        self.stream.write(bytes(4))
        self.await_answer()


class Folder:
    """The job's folder: where it lies for the caller, and where for this task."""

    def __init__(self, callers: str) -> None:
        self.callers = callers
        self.own = os.getcwd()
        self.private = "DANDORI_STAGED" in os.environ
        # While calls are watched: the paths that they looked for, and did not find or listed.
        self.sought: dict[str, list[str] | None] | None = None

    def relative(self, path: str) -> str | None:
        for root in (self.own, self.callers):
            if root != "/" and (path + "/").startswith(root + "/"):
                return path[len(root) + 1 :] or "."
        return None

    def local(self, path: str) -> str:
        inside = self.relative(path) if self.private else None
        return path if inside is None else os.path.normpath(os.path.join(self.own, inside))

    def watch(self) -> None:
        """A call that finds nothing in a private folder may answer wrongly, so the caller is told where it looked."""
        self.sought = {}

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            # What os.open is given may start from a descriptor, which the event leaves out.
            if event == "sqlite3.connect" or (event == "open" and arguments[1] is not None):
                self.note(arguments[0])
            elif event in ("os.listdir", "os.scandir"):
                self.note(arguments[0] or ".", listed=True)
            elif event == "subprocess.Popen":
                self.note_command(arguments[1], arguments[2] or ".")
            elif event == "os.system":
                self.note_command(arguments[0], ".")

        def noting(stat: Callable[..., os.stat_result]) -> Callable[..., os.stat_result]:
            def noted(path: Any, **options: Any) -> os.stat_result:
                if options.get("dir_fd") is None:
                    self.note(path)
                return stat(path, **options)

            for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
                if stat in supported:
                    supported.add(noted)
            return noted

        sys.addaudithook(audit)
        os.stat, os.lstat = noting(os.stat), noting(os.lstat)

    def note_command(self, command: Any, folder: Any) -> None:
        """Another program cannot be watched, so it is taken to look for whatever its command line could name."""
        parts = [command] if isinstance(command, (str, bytes, os.PathLike)) else command
        start = os.fsdecode(folder)
        for text in map(os.fsdecode, parts):
            for word in {text, *text.translate(SHELL_SIGNS).split()}:
                wild = min((word.index(sign) for sign in "*?[" if sign in word), default=-1)
                if wild >= 0 and " " not in word:
                    self.note(os.path.join(start, os.path.dirname(word[:wild])), listed=True)
                elif word in (".", "./", "ls", "find"):
                    self.note(start, listed=True)
                else:
                    self.note(os.path.join(start, word))

    def note(self, path: object, *, listed: bool = False) -> None:
        sought = self.sought
        if sought is None or len(sought) >= MOST_PATHS_NOTED or not isinstance(path, (str, bytes, os.PathLike)):
            return
        self.sought = None
        try:
            whole = os.path.abspath(os.fsdecode(path))
            inside = self.relative(whole)
            if inside is not None and listed and sought.get(inside) is None:
                sought[inside] = os.listdir(whole) if os.access(whole, os.F_OK) else []
            elif inside is not None and not os.access(whole, os.F_OK):
                sought.setdefault(inside, None)
        except (OSError, ValueError):
            pass  # The call meets the same fault itself.
        finally:
            self.sought = sought


class SentSource(importlib.machinery.SourceFileLoader):
    def __init__(self, name: str, path: str, source: bytes) -> None:
        super().__init__(name, path)
        self.source = source

    def get_code(self, fullname: str) -> types.CodeType:
        return compile(self.source, self.path, "exec", dont_inherit=True)


class SentModules:
    """Finds the caller's own modules, as they were when it read them."""

    def __init__(self, modules: dict[str, Any], folder: Folder) -> None:
        self.modules = modules
        self.folder = folder

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        if name not in self.modules:
            return None
        origin, locations, source = self.modules[name]
        if origin is None:
            spec: importlib.machinery.ModuleSpec | None = importlib.machinery.ModuleSpec(name, None)
        elif source is None:
            spec = importlib.util.spec_from_file_location(name, origin)
        else:
            path = self.folder.local(origin)
            spec = importlib.util.spec_from_file_location(name, path, loader=SentSource(name, path, source))
        if spec is not None:
            spec.submodule_search_locations = None if locations is None else list(map(self.folder.local, locations))
        return spec


class MissingModules:
    """Notes where a module that nobody has found would lie for the caller."""

    def __init__(self, entries: list[str], folder: Folder) -> None:
        self.entries = entries
        self.folder = folder

    def find_spec(self, name: str, *_: object) -> None:
        for entry in self.entries:
            for ending in (".py", "/__init__.py"):
                self.folder.note(os.path.join(entry, name + ending))


def become_like_the_caller(code: dict[str, Any], folder: Folder, watched: bool) -> None:
    sys.meta_path.insert(0, SentModules(code["modules"], folder))
    absent = [entry for entry in code["own_path"] if watched and folder.local(entry) != entry]
    sys.path[:] = [
        folder.local(entry) if entry in code["own_path"] else entry for entry in code["path"] if entry not in absent
    ]
    sys.argv[:] = code["argv"]
    sys.setrecursionlimit(code["recursion_limit"])
    if watched:
        sys.meta_path.append(MissingModules(absent, folder))
        folder.watch()


def callers_class(number: int) -> None:
    """Stands in a result for a class that came with the call. The caller puts its own class in its place."""


class ResultPickler(cloudpickle.CloudPickler):  # type: ignore[misc]
    def __init__(self, file: BinaryIO, classes: Sequence[type]) -> None:
        super().__init__(file, protocol=5)
        self.numbers = {id(each): number for number, each in enumerate(classes)}

    def reducer_override(self, value: object) -> Any:
        if value is callers_class:
            return NotImplemented
        if id(value) in self.numbers:
            return callers_class, (self.numbers[id(value)],)
        kind = type(value)
        if (
            isinstance(value, BaseException)
            and kind.__reduce__ is BaseException.__reduce__
            and isinstance(kind.__init__, types.FunctionType)
        ):
            # Pickle would give the finished message to an __init__ that expects other arguments.
            return copyreg.__newobj__, (kind, *value.args), {**vars(value), "args": value.args}  # type: ignore[attr-defined]
        return super().reducer_override(value)


def pickled(value: object, classes: Sequence[type]) -> bytes:
    file = io.BytesIO()
    ResultPickler(file, classes).dump(value)
    return file.getvalue()


def described(error: BaseException, code: dict[str, Any], folder: Folder, classes: Sequence[type]) -> dict[str, Any]:
    import linecache
    import traceback

    texts = {
        folder.local(origin): importlib.util.decode_source(source)
        for origin, _, source in code["modules"].values()
        if source is not None
    }
    for path, text in {**texts, **code["texts"]}.items():
        linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
    frames = error.__traceback__ and error.__traceback__.tb_next
    failure: dict[str, Any] = {
        "traceback": "".join(traceback.format_exception(type(error), error, frames)),
        "summary": "".join(traceback.format_exception_only(type(error), error)).strip(),
    }
    with contextlib.suppress(Exception):
        failure["error"] = pickled(error, classes)
    return failure


def perform(call: dict[str, Any], large: dict[Content, bytearray], code: dict[str, Any], folder: Folder) -> bytes:
    """Runs a function on each of a call's rows of arguments, until one raises. Returns the pickled outcome."""
    outcome: dict[str, Any] = {}
    values = []
    classes: list[type] = []
    error = None
    began = time.monotonic()
    try:
        stream = b"".join(piece if isinstance(piece, bytes) else large[piece] for piece in call["pieces"])
        reader = pickle.Unpickler(io.BytesIO(stream), buffers=[bytearray(large[each]) for each in call["buffers"]])
        function, *arguments, keywords, classes = [reader.load() for _ in call["pieces"]]
        del stream, reader
        outcome["startup"] = time.process_time()
        began = time.monotonic()
        for row in arguments[0] if call["chunk"] else [arguments]:
            values.append(function(*row, **keywords))
    except BaseException as raised:
        error = raised
    outcome["seconds"] = time.monotonic() - began
    if isinstance(error, OSError):
        folder.note(error.filename)
    sought, folder.sought = folder.sought, None
    try:
        outcome["values"] = pickled(values, classes)
    except Exception as unpicklable:
        error = pickle.PicklingError(f"the function's result cannot be pickled: {unpicklable}")
    if error is not None:
        outcome.update(described(error, code, folder, classes))
    outcome["sought"] = sought
    folder.sought = None if sought is None else {}
    os.chdir(folder.own)
    return pickle.dumps(outcome, 5)


def in_a_child(outcomes: Iterator[bytes], seconds: float) -> list[dict[str, Any]]:
    """Runs calls for about so long, in a process of their own, so that one which kills it takes no other along."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        os.close(reading)
        deadline = time.monotonic() + seconds
        room = LARGEST_PACK_RESULT
        with open(writing, "wb") as pipe:
            for outcome in outcomes:
                sys.stdout.flush()
                pipe.write(len(outcome).to_bytes(8, "big") + outcome)
                pipe.flush()
                room -= len(outcome)
                if room < 0 or time.monotonic() > deadline:
                    break
            pipe.write(bytes(8))
        sys.exit(0)
    os.close(writing)
    received = []
    with open(reading, "rb") as source:
        while len(header := source.read(8)) == 8 and (size := int.from_bytes(header, "big")):
            if len(outcome := source.read(size)) < size:
                break
            received.append(pickle.loads(outcome))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if header != bytes(8):
        how = f"killed by signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"exit status {status}"
        received.append({"died": how})
    return received


def main() -> None:
    digest, size = sys.argv[1:]

    def fetch(manager: Manager) -> tuple[dict[str, Any], dict[Content, bytearray]]:
        order = pickle.loads(manager.get((digest, int(size))))
        return order, {content: manager.get(content) for content in order["contents"]}

    order, large = Manager.patiently(fetch)
    code = pickle.loads(large[order["code"]])
    folder = Folder(order["folder"])
    environment = dict(os.environ)
    become_like_the_caller(code, folder, folder.private and order["watched"])
    packed = len(order["calls"]) > 1
    # A child's clock starts afresh.
    startup = time.process_time() if packed else 0
    performed = (perform(call, large, code, folder) for call in order["calls"])
    # On a node that is slow or crowded the start takes longer too, and giving calls back would only repeat it.
    seconds = max(order["seconds"], min(STARTS_PER_SLICE * (time.monotonic() - BEGAN), LONGEST_SLICE))
    outcomes = in_a_child(performed, seconds) if packed else [pickle.loads(next(performed))]
    os.environ.update(environment)
    value = pickle.dumps((startup + outcomes[0].get("startup", 0), outcomes[: len(order["calls"])]), 5)
    Manager.patiently(lambda manager: manager.give(value))
    failures = [
        each.get("traceback") or f"{each['died']}\n" for each in outcomes if {"traceback", "died"} & each.keys()
    ]
    if failures:
        sys.stderr.flush()
        os.write(2, (FAILURES_FOLLOW + "".join(failures)).encode(errors="backslashreplace"))
        sys.exit(1)


if __name__ == "__main__":
    main()
