"""The calls that have no task yet, and how they are packed into tasks.

Starting an interpreter and importing a library can take a thousand times as long as a call. So a few calls of a kind
go first, each in a task of its own, and the rest are packed by what those took. Long calls are never packed.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import islice

from dandori._future import Call, Shape

# A pack is meant to last this long, or so many times the start of its interpreter.
SHORTEST_PACK = 0.5
STARTS_PER_PACK = 5
MOST_CALLS_PER_PACK = 2000
MOST_BYTES_PER_PACK = 64 << 20
# While no call of a kind has ended, twice as many go out after each such time, so that the domain sees what waits.
TRIAL_DOUBLING = 20


@dataclass
class Pace:
    """What is known of a kind's calls while any are unfinished. The next ones may be quite different."""

    unfinished: int = 0
    tasks: int = 0
    first_start: float = math.inf
    seconds: float | None = None
    startup: float = 0

    @property
    def pack_seconds(self) -> float:
        return max(SHORTEST_PACK, STARTS_PER_PACK * self.startup)

    def observe(self, seconds: float) -> None:
        self.seconds = seconds if self.seconds is None else 0.8 * self.seconds + 0.2 * seconds


class Backlog:
    def __init__(self) -> None:
        self._waiting: dict[Shape, dict[Call, None]] = {}
        self.paces: dict[str, Pace] = {}

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, call: Call) -> None:
        self.paces.setdefault(call.shape.kind, Pace()).unfinished += 1
        self.put_back(call)

    def put_back(self, call: Call) -> None:
        self._waiting.setdefault(call.shape, {})[call] = None

    def remove(self, call: Call) -> bool:
        """Tells whether it was waiting here."""
        calls = self._waiting.get(call.shape, {})
        if call not in calls:
            return False
        del calls[call]
        if not calls:
            del self._waiting[call.shape]
        return True

    def finished(self, call: Call) -> None:
        pace = self.paces[call.shape.kind]
        pace.unfinished -= 1
        if not pace.unfinished:
            del self.paces[call.shape.kind]

    def take(self, most: int, cpus: int, now: float) -> list[list[Call]]:
        """The calls for each of the next tasks."""
        packs: list[list[Call]] = []
        for shape, calls in self._waiting.items():
            if len(packs) == most:
                break
            pace = self.paces[shape.kind]
            room = most - len(packs)
            size = 1
            if shape.packable and pace.seconds is not None:
                # Two packs for each CPU at least, so that none idles beside a long one. Those under way count too.
                size = min(
                    int(pace.pack_seconds / max(pace.seconds, 1e-6)),
                    math.ceil(pace.unfinished / (2 * cpus)),
                    MOST_CALLS_PER_PACK,
                )
            elif shape.packable:
                doublings = int(max(0, now - pace.first_start) / TRIAL_DOUBLING)
                room = min(room, max(0, ((cpus + 2) << min(doublings, 30)) - pace.tasks))
            size = max(size, 1)
            new = _cut(list(islice(calls, room * size)), size)[:room]
            pace.tasks += len(new)
            packs += new
        for pack in packs:
            for call in pack:
                self.remove(call)
        return packs


def _cut(calls: list[Call], size: int) -> list[list[Call]]:
    packs: list[list[Call]] = []
    held: set[tuple[str, int]] = set()
    room = 0
    for call in calls:
        extra = sum(length for _, length in set(call.pickled.contents) - held)
        if not packs or len(packs[-1]) == size or (extra and extra > room):
            packs.append([])
            held = set()
            # What the first call brings is fetched in any case.
            room = MOST_BYTES_PER_PACK + extra
        packs[-1].append(call)
        held.update(call.pickled.contents)
        room -= extra
    return packs
