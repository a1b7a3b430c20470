"""Iterative modulo scheduling (Rau, 1994): an operation that finds no room evicts others."""

import heapq
from collections import defaultdict

import numpy as np

from rlyard.families.hls.problem.graph import Ints
from rlyard.families.hls.search.loops.body import Body

PLACEMENTS = 6  # for each operation, before an attempt gives up
SUCCESSES = 4  # among which the shortest is kept


def iterative(
    body: Body, ii: int, units: Ints, deadline: int | None, attempts: int, rng: np.random.Generator
) -> list[int] | None:
    """The attempts differ in noise, in how they fill the units, and in what goes first."""
    heads, tails = body.earliest(ii), body.tails(ii)
    latest = None if deadline is None else [deadline - tail for tail in tails]
    shortest, scale, found = body.latency(heads), float(np.mean(body.delay)), []
    for attempt in range(attempts):
        is_aligned, cycles_first = attempt % 2 == 1, attempt % 4 >= 2 and deadline is None
        keys = -np.array(tails, dtype=np.float64)
        if attempt >= 4:
            keys += scale * rng.uniform(0, 2) * rng.standard_normal(len(keys))
        if cycles_first:
            keys -= 1e9 * np.array(body.recurs)
        shifts = rng.integers(ii, size=len(units)) * (attempt >= 4)
        tables = [
            _Table(ii, int(body.counts[k]), int(body.busy[k]), count, int(shifts[k]), is_aligned)
            for k, count in enumerate(units.tolist())
        ]
        if starts := _attempt(body, ii, tables, keys.tolist(), heads, latest, cycles_first):
            found.append(body.packed(starts, ii))
            if len(found) == SUCCESSES or body.latency(found[-1]) == shortest:
                break
    return min(found, key=body.latency, default=None)


class _Table:
    """Who holds one class's units in each cycle modulo `ii`.

    An aligned table offers only starts that lie end to end, and so leaves no useless gaps.
    """

    def __init__(
        self, ii: int, count: int, busy: int, units: int, shift: int, is_aligned: bool
    ) -> None:
        # An operation that is longer than the interval holds some units for good.
        self.ii, self.width, spare = ii, busy % ii, min(count, units - count * (busy // ii))
        room = np.full(ii, spare)
        if is_aligned and self.width > 1:
            starts = shift + self.width * np.arange(min(spare * ii // self.width, count + ii))
            room, self.width = np.bincount(starts % ii, minlength=ii), 1
        self.room: list[int] = room.tolist()
        self.closed = bytes(np.tile(room <= 0, 3))  # three turns, so that a search need not wrap
        self.full = bytearray(self.closed)
        self.holders: dict[int, list[int]] = defaultdict(list)

    def first(self, start: int, evicting: bool = False) -> int | None:
        slot = start % self.ii
        found = (self.closed if evicting else self.full).find(bytes(self.width), slot)
        return None if found < 0 else start + found - slot

    def slots(self, start: int) -> list[int]:
        return [(start + cycle) % self.ii for cycle in range(self.width)]

    def mark(self, i: int, start: int, holds: bool) -> None:
        for slot in self.slots(start):
            (self.holders[slot].append if holds else self.holders[slot].remove)(i)
            self.full[slot :: self.ii] = [len(self.holders[slot]) >= self.room[slot]] * 3


def _attempt(
    body: Body,
    ii: int,
    tables: list[_Table],
    keys: list[float],
    heads: list[int],
    latest: list[int] | None,
    cycles_first: bool,
) -> list[int] | None:
    """With `cycles_first`, only edges on cycles must hold: whole stages can mend the others."""
    table_of = [tables[k] for k in body.design.kind.tolist()]
    starts: dict[int, int] = {}
    tried, waiting = [-1] * len(body), sorted((key, i) for i, key in enumerate(keys))

    def evict(j: int) -> None:
        table_of[j].mark(j, starts.pop(j), holds=False)
        heapq.heappush(waiting, (keys[j], j))

    for _ in range(PLACEMENTS * len(body)):
        i = heapq.heappop(waiting)[1]
        table = table_of[i]
        ready = [starts[j] + delay - ii * d for j, delay, d in body.before[i] if j in starts]
        limits = [(starts[j] + ii * d - delay, j) for j, delay, d in body.after[i] if j in starts]
        on_cycle = [limit for limit in limits if body.part[limit[1]] == body.part[i]]
        low = max([heads[i], *ready])
        last = low + 2 * ii if latest is None else latest[i]
        start = table.first(low)
        if start is None or start > min([last, *(limit for limit, _ in on_cycle)]):
            # Never the same place twice running, or two operations would evict each other for ever.
            start = table.first(tried[i] + 1 if low <= tried[i] < last else low, evicting=True)
            if start is None or start > last:
                start = table.first(low, evicting=True)
            if start is None or start > last:
                return None
            for slot in table.slots(start):
                if table.full[slot]:
                    evict(max(table.holders[slot], key=lambda j: (not body.recurs[j], keys[j])))
        for limit, j in on_cycle if cycles_first else limits:
            if start > limit and j in starts:
                evict(j)
        starts[i] = tried[i] = start
        table.mark(i, start, holds=True)
        if not waiting:
            return [starts[i] for i in range(len(body))]
    return None
