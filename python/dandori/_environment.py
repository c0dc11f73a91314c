"""What a node needs to run the caller's code.

The caller's own modules are sent along. The interpreter and the installed packages are not: a node must have them at
the same paths, and since a package's metadata has its version in its name, that is the same version too.
"""

from __future__ import annotations

import contextlib
import dis
import functools
import importlib.machinery
import importlib.util
import linecache
import os
import pickle
import struct
import sys
import threading
import types
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.machinery import ModuleSpec

from dandori._pickling import Content, Spool

_LIBRARY = os.path.dirname(os.__file__)
_STANDARD = _LIBRARY + os.sep
_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}

# For each loaded module, its text when it was first sent. A later edit counts once the caller reloads it, as here.
_loaded_sources: dict[str, tuple[ModuleSpec, bytes]] = {}


@dataclass(frozen=True)
class Environment:
    # The pickled modules and settings that the worker takes on.
    code: Content
    required_paths: tuple[str, ...]
    # The files whose text is in the code, and the folders of the packages among them.
    sent: frozenset[str]


class EnvironmentTracker:
    """Follows the caller's imports and reloads, at a cost for each call that is small when there have been none."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._lock = threading.Lock()
        self._texts: dict[str, str] = {}
        self._imported: set[str] = set()
        self._own: list[str] = []
        self._state: object = None
        self._current: Environment | None = None

    def including(self, code: Iterable[types.CodeType]) -> Environment:
        """The environment now, with what this code will import when it runs."""
        with self._lock:
            for each in code:
                self._imported.update(_imports(each, ""))
                if each.co_filename not in self._texts:
                    self._texts[each.co_filename] = "".join(linecache.getlines(each.co_filename))
            if self._current is None or self._state != self._present_state():
                survey = _Survey([*sys.modules, *self._imported])
                self._own = list(survey.modules)
                self._state = self._present_state()
                self._current = self._described(survey)
            return self._current

    def _present_state(self) -> object:
        specs = [_Identity(_spec_of_loaded(name)) for name in self._own]
        return len(sys.modules), len(self._imported), len(self._texts), list(sys.path), specs

    def _described(self, survey: _Survey) -> Environment:
        path = [os.path.abspath(entry) for entry in sys.path if isinstance(entry, str)]
        code = {
            "modules": survey.modules,
            "texts": self._texts,
            "path": path,
            "own_path": [entry for entry in path if not _is_in_the_interpreter(entry)],
            "argv": sys.argv,
            "recursion_limit": sys.getrecursionlimit(),
        }
        return Environment(
            self._spool.hold(pickle.dumps(code, 5)),
            (sys.executable, _LIBRARY, *sorted(survey.required)),
            frozenset(self._texts).union(
                *([origin or "", *(folders or [])] for origin, folders, _ in survey.modules.values())
            ),
        )


class _Identity:
    """A reloaded module has a new spec, which is equal to the old one."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.value is self.value


class _Survey:
    """Sorts these modules, and all that the caller's own ones import, into those to send and those to require."""

    def __init__(self, names: list[str]) -> None:
        # Each has its file, the folders of a package, and its text unless it is compiled.
        self.modules: dict[str, tuple[str | None, list[str] | None, bytes | None]] = {}
        self.required: set[str] = set()
        self._seen = {"__main__", "__mp_main__"}
        self._pending = names
        while self._pending:
            self._visit(self._pending.pop())

    def _visit(self, name: str) -> None:
        if name in self._seen:
            return
        self._seen.add(name)
        parent = name.rpartition(".")[0]
        if parent:
            self._visit(parent)
            if parent not in self.modules:
                return
        spec = self._find(name, parent)
        if spec is None or spec.name != name:
            return
        origin = os.path.abspath(spec.origin) if spec.has_location and spec.origin else None
        folders = spec.submodule_search_locations
        locations = None if folders is None else [os.path.abspath(folder) for folder in folders]
        places = locations or ([origin] if origin else [])
        is_this_package = name.partition(".")[0] == __package__
        if (
            not parent
            and not is_this_package
            and not [place for place in places if not self._is_installed(name, place)]
        ):
            return
        source = None
        if origin and origin.endswith(".py"):
            source = _source(spec)
        if source is not None and not is_this_package:
            self._pending.extend(_imports_of_source(source, spec.parent or ""))
        elif source is None and origin:
            self.required.add(origin)
        if places:
            self.modules[name] = (origin, locations, source)

    def _find(self, name: str, parent: str) -> ModuleSpec | None:
        if name in sys.modules:
            return _spec_of_loaded(name)
        try:
            if not parent:
                return importlib.util.find_spec(name)
            return importlib.machinery.PathFinder.find_spec(name, self.modules[parent][1] or [])
        except (ImportError, ValueError, KeyError):
            # A KeyError is for a namespace within a package that is not loaded yet.
            folders = self.modules[parent][1] or [] if parent else []
            inner = [os.path.join(folder, name.rpartition(".")[2]) for folder in folders]
            spec = ModuleSpec(name, None)
            spec.submodule_search_locations = list(filter(os.path.isdir, inner))
            return spec

    def _is_installed(self, name: str, place: str) -> bool:
        """Also notes what a node must have if it is."""
        folder = os.path.dirname(place)
        if place.startswith(_STANDARD) and _PACKAGE_FOLDERS.isdisjoint(place.split(os.sep)):
            return True
        owners = _owners(folder, _time_of(folder)).get(name, [])
        if not owners and not _is_in_the_interpreter(place):
            return False
        # Such a module is a package's own, or the hook of a tool like setuptools, which no call needs.
        if not name.startswith("_"):
            self.required.update(owners or [place if os.path.exists(place) else folder])
        return True


def _is_in_the_interpreter(path: str) -> bool:
    return (path + os.sep).startswith(_STANDARD) or not _PACKAGE_FOLDERS.isdisjoint(path.split(os.sep))


def _spec_of_loaded(name: str) -> ModuleSpec | None:
    # Asking a lazy module for an attribute would load it.
    try:
        spec = object.__getattribute__(sys.modules[name], "__spec__")
    except (KeyError, AttributeError):
        return None
    return spec if isinstance(spec, ModuleSpec) else None


def _source(spec: ModuleSpec) -> bytes | None:
    known = _loaded_sources.get(spec.name)
    if known and known[0] is spec:
        return known[1]
    try:
        source: bytes = spec.loader.get_data(spec.origin)  # type: ignore[union-attr]
    except (OSError, AttributeError):
        return None
    if spec is _spec_of_loaded(spec.name):
        _loaded_sources[spec.name] = (spec, source)
        if _was_edited_since_import(spec):
            message = f"{spec.origin} was edited after it was imported, and calls run the edited text"
            warnings.warn(message, RuntimeWarning, stacklevel=1)
    return source


def _was_edited_since_import(spec: ModuleSpec) -> bool:
    """The cached bytecode begins with the time and size of the text that the import found."""
    if sys.dont_write_bytecode:
        return False
    try:
        with open(spec.cached or "", "rb") as cached:
            flags, *found = struct.unpack("<4xIII", cached.read(16))
        now = os.stat(spec.origin or "")
    except (OSError, struct.error):
        return False
    return flags == 0 and found != [int(now.st_mtime) & 0xFFFFFFFF, now.st_size]


def _time_of(folder: str) -> int:
    try:
        return os.stat(folder).st_mtime_ns
    except OSError:
        return 0


@functools.lru_cache(maxsize=256)
def _owners(folder: str, changed: int) -> dict[str, list[str]]:
    """The metadata of the packages that are installed in a folder, by the names that they can be imported as."""
    # An egg-info among sources only says that they are under development.
    endings = (".dist-info", ".egg-info") if _is_in_the_interpreter(folder) else (".dist-info",)
    owners: dict[str, list[str]] = {}
    for entry in os.listdir(folder) if os.path.isdir(folder) else []:
        if entry.endswith(endings):
            metadata = os.path.join(folder, entry)
            for name in _top_level_names(metadata):
                owners.setdefault(name, []).append(metadata)
    return owners


def _top_level_names(metadata: str) -> set[str]:
    for listing in ("top_level.txt", "RECORD"):
        with contextlib.suppress(OSError), open(os.path.join(metadata, listing), errors="replace") as lines:
            return {line.strip().partition("/")[0].partition(".")[0] for line in lines}
    return {os.path.basename(metadata).partition("-")[0].partition(".")[0]}


@functools.lru_cache(maxsize=4096)
def _imports_of_source(source: bytes, package: str) -> frozenset[str]:
    try:
        return _imports(compile(source, "", "exec", dont_inherit=True), package)
    except (SyntaxError, ValueError):
        return frozenset()  # The call will say so, if it comes to import this.


@functools.lru_cache(maxsize=4096)
def _imports(code: types.CodeType, package: str) -> frozenset[str]:
    """The modules that code may import. With `from a import b`, a.b may be one."""
    return frozenset(_walk_imports(code, package))


def _walk_imports(code: types.CodeType, package: str) -> Iterator[str]:
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for level, members, step in zip(steps, steps[1:], steps[2:]):
        if step.opname == "IMPORT_NAME":
            with contextlib.suppress(ImportError):
                name = importlib.util.resolve_name("." * level.argval + step.argval, package)
                yield from [name, *(f"{name}.{member}" for member in members.argval or ())]
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _walk_imports(constant, package)
