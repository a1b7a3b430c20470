"""A loop's body, its longest paths, and the bounds on its initiation interval."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlyard.contract import InputError
from rlyard.families.hls.problem.design import Design
from rlyard.families.hls.problem.graph import Ints, components

MOST_OPERATIONS, MOST_EDGES = 10_000, 100_000
LONGEST_II = 100_000

Arcs = list[list[tuple[int, int, int]]]  # for each operation: (the other end, delay, distance)


class Recurrence(NamedTuple):
    bound: int  # 0 if the graph has no cycle that takes time
    cycle: list[int]


class _TooShort(Exception):
    """The interval, for this cycle."""

    def __init__(self, recurrence: Recurrence) -> None:
        self.recurrence = recurrence


class Body:
    def __init__(self, design: Design) -> None:
        self.design, graph = design, design.graph
        for count, most, kind in [
            (len(graph), MOST_OPERATIONS, "operations"),
            (len(graph.edges) + len(graph.carried), MOST_EDGES, "edges"),
        ]:
            if count > most:
                raise InputError(f"{graph.name}: has {count:,} {kind}; --loop takes {most:,}")
        self.edges = [(a, b, 0) for a, b in graph.edges.tolist()] + graph.carried.tolist()
        self.delay: list[int] = design.delay.tolist()
        self.after: Arcs = [[] for _ in self.delay]
        self.before: Arcs = [[] for _ in self.delay]
        for source, target, distance in self.edges:
            self.after[source].append((target, self.delay[source], distance))
            self.before[target].append((source, self.delay[source], distance))
        part = components(len(graph), np.vstack([graph.edges, graph.carried[:, :2]]))
        self.part: list[int] = part.tolist()  # operations on a common cycle share it
        self.recurs: list[bool] = (np.bincount(part)[part] > 1).tolist()
        self.counts: Ints = np.bincount(design.kind)
        self.work: Ints = np.bincount(design.kind, design.busy).astype(np.int64)  # of each class
        self.busy: Ints = self.work // self.counts

    def __len__(self) -> int:
        return len(self.delay)

    def resource_bound(self, units: Ints) -> int:
        """No unit can work for more than `ii` cycles on one iteration."""
        return int((-(-self.work // units.clip(1))).max())

    @cached_property
    def recurrence(self) -> Recurrence:
        """The cycle with the most delay for each iteration that it spans."""
        worst = Recurrence(0, [])
        while True:
            try:
                self.earliest(worst.bound)
            except _TooShort as error:
                worst = error.recurrence
            else:
                return worst

    def earliest(self, ii: int, slots: Sequence[int] | None = None) -> list[int]:
        """The least starts; with `slots`, the least that leave those remainders."""
        lows = [0] * len(self) if slots is None else [slot % ii for slot in slots]
        return _longest_paths(self.after, lows, ii, backward=False, keeps_slots=slots is not None)

    def tails(self, ii: int) -> list[int]:
        """The cycles that must follow each start before the iteration can end."""
        return _longest_paths(self.before, list(self.delay), ii, backward=True, keeps_slots=False)

    def latency(self, starts: Sequence[int]) -> int:
        return max(start + delay for start, delay in zip(starts, self.delay, strict=True))

    def units(self, starts: Sequence[int], ii: int) -> Ints:
        """Of each class, the most that are in use at once."""
        peaks, slots = [], np.array(starts) % ii
        for k, busy in enumerate(self.busy.tolist()):
            own = np.sort(slots[self.design.kind == k])
            twice = np.concatenate([own - ii, own])
            running = twice.searchsorted(own, "right") - twice.searchsorted(
                own - busy % ii, "right"
            )
            peaks.append(len(own) * (busy // ii) + running.max())
        return np.array(peaks)

    def packed(self, starts: Sequence[int], ii: int) -> list[int]:
        """The same use of the units, with each operation in the first stage that it can be."""
        first = min(starts)
        least = self.earliest(ii, [start - first for start in starts])
        # What holds no unit is free to leave its slot.
        lows = [start * bool(delay) for start, delay in zip(least, self.delay, strict=True)]
        return _longest_paths(self.after, lows, ii, backward=False, keeps_slots=False)


def _longest_paths(
    arcs: Arcs, values: list[int], ii: int, *, backward: bool, keeps_slots: bool
) -> list[int]:
    """Bellman and Ford's sweeps. Each follows the edges within an iteration to their end."""
    order = range(len(arcs))[:: -1 if backward else 1]
    changed, causes = [True] * len(arcs), dict[int, tuple[int, int, int]]()
    sweeps = 0
    while any(changed):
        for i in order:
            if changed[i]:
                changed[i] = False
                for j, delay, distance in arcs[i]:
                    if (short := values[i] + delay - ii * distance - values[j]) > 0:
                        values[j] += -(-short // ii) * ii if keeps_slots else short
                        changed[j], causes[j] = True, (i, delay, distance)
        sweeps += 1
        if not keeps_slots and sweeps.bit_count() == 1:
            _refuse_cycles(causes)
    return values


def _refuse_cycles(causes: dict[int, tuple[int, int, int]]) -> None:
    """Operations that pushed one another round a cycle would do so for ever."""
    walks: dict[int, int] = {}
    found = []
    for first in causes:
        path, i = [], first
        while i in causes and i not in walks:
            walks[i] = first
            path.append(i)
            i = causes[i][0]
        if path and walks.get(i) == first:
            cycle = path[path.index(i) :][::-1]
            delay, distance = (sum(causes[j][field] for j in cycle) for field in (1, 2))
            found.append(Recurrence(-(-delay // distance), cycle))
    if found:
        raise _TooShort(max(found))
