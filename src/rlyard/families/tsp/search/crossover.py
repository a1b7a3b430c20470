"""The compiled loops of edge assembly crossover (Nagata and Kobayashi, 2013).

The edges in which two tours differ fall into cycles that take one from each tour in turn. A child
is the first tour with one such cycle exchanged, and any loops that this leaves joined up again.
"""

from typing import NamedTuple

import numpy as np

from rlyard.families.tsp.search.kernels import (
    Array,
    Space,
    edge,
    inlined,
    inner,
    int64,
    kernel,
    next_random,
)

JOIN_REACH = 50  # loops are joined within this many cities of a cut
CITY, SIDE, OLD, NEW = range(4)  # a change to one of a city's two links
FIRST, SIZE, LOOP = range(3)  # a piece of the parent between two cuts


class Population(NamedTuple):
    links: Array  # [member, city]: its two neighbours
    orders: Array
    wheres: Array
    lengths: Array
    # For each city, the neighbours that it has in any member, and in how many.
    partners: Array
    uses: Array
    entropy: Array  # of an edge, by its uses


class Scratch(NamedTuple):
    taken: Array  # [city, parent, side]: the last pairing whose walk took this edge
    seen: Array  # [city, parity]: its place on the walk
    walk: Array
    changes: Array
    best_changes: Array
    pieces: Array
    loop_sizes: Array
    pairing: Array
    is_hasty: bool  # gives up on a child that is no shorter before its loops are joined


@inner
def _count(population: Population, city: int, partner: int, change: int) -> float:
    """Changes an edge's uses, and returns the rise in entropy."""
    slot = -1
    for k in range(population.partners.shape[1]):
        if population.partners[city, k] == partner:
            slot = k
            break
        if slot < 0 and population.uses[city, k] == 0:
            slot = k
    if slot < 0:  # a city with this many partners can do without an exact count
        return 0.0
    before = population.uses[city, slot]
    after = min(max(before + change, 0), len(population.links))
    population.partners[city, slot], population.uses[city, slot] = partner, after
    return population.entropy[after] - population.entropy[before]


@kernel
def enrol(population: Population, member: int) -> None:
    for city in range(population.links.shape[1]):
        for side in range(2):
            _count(population, city, int64(population.links[member, city, side]), int64(1))


@inner
def _recount(population: Population, changes: Array, count: int, sign: int) -> float:
    rise = 0.0
    for k in range(count):
        row = k if sign > 0 else count - 1 - k
        rise += _count(population, changes[row, CITY], changes[row, OLD], -sign)
        rise += _count(population, changes[row, CITY], changes[row, NEW], sign)
    return rise


@inlined
def _relink(links: Array, changes: Array, row: int, city: int, old: int, new: int) -> None:
    side = 0 if links[city, 0] == old else 1
    links[city, side] = new
    changes[row, CITY], changes[row, SIDE] = city, side
    changes[row, OLD], changes[row, NEW] = old, new


@inlined
def _piece_at(pieces: Array, count: int, position: int) -> int:
    low, high = -1, count
    while high - low > 1:
        middle = (low + high) >> 1
        if pieces[middle, FIRST] <= position:
            low = middle
        else:
            high = middle
    return low if low >= 0 else count - 1


@inner
def _find_loops(links: Array, order: Array, where: Array, scratch: Scratch, count: int) -> int:
    """Sorts the pieces, labels each with the loop that it is now on, and counts the loops."""
    pieces, size, gap = scratch.pieces, len(order), count
    while gap > 1:  # Shell's sort
        gap = (gap + 1) // 3
        for k in range(gap, count):
            first, slot = pieces[k, FIRST], k
            while slot >= gap and pieces[slot - gap, FIRST] > first:
                pieces[slot, FIRST] = pieces[slot - gap, FIRST]
                slot -= gap
            pieces[slot, FIRST] = first
    for k in range(count):
        following = pieces[k + 1, FIRST] if k + 1 < count else pieces[0, FIRST] + size
        pieces[k, SIZE], pieces[k, LOOP] = following - pieces[k, FIRST], -1
    loops = 0
    for k in range(count):
        if pieces[k, LOOP] >= 0:
            continue
        piece, city, previous = k, order[pieces[k, FIRST]], -1
        scratch.loop_sizes[loops] = 0
        while pieces[piece, LOOP] < 0:
            first, length = pieces[piece, FIRST], pieces[piece, SIZE]
            pieces[piece, LOOP] = loops
            scratch.loop_sizes[loops] += length
            if length > 1:
                last, way = (first + length - 1, 1) if city == order[first] else (first, -1)
                city, previous = order[last % size], order[(last - way) % size]
            city, previous = links[city, 1 if links[city, 0] == previous else 0], city
            piece = _piece_at(pieces, count, where[city])
        loops += 1
    return loops


@inner
def _join_smallest_loop(
    space: Space, links: Array, order: Array, where: Array, scratch: Scratch, count: int, row: int
) -> float:
    """Joins it to another by the cheapest exchange of two edges. Returns the gain, or -inf."""
    pieces, sizes, size = scratch.pieces, scratch.loop_sizes, len(order)
    loop = pieces[0, LOOP]
    for piece in range(count):
        if sizes[pieces[piece, LOOP]] < sizes[loop]:
            loop = pieces[piece, LOOP]
    best, exchange, reach = -np.inf, (0, 0, 0, 0), JOIN_REACH
    for piece in range(count):
        if pieces[piece, LOOP] != loop:
            continue
        first, length = pieces[piece, FIRST], pieces[piece, SIZE]
        for step in range(min(length, 2 * reach)):
            position = first + (step if step < reach else length - 1 - (step - reach))
            a = int64(order[position - size if position >= size else position])
            for k in range(space.near.shape[1]):
                c = int64(space.near[a, k])
                if c < 0:
                    break
                if 0 <= where[c] - first < length:
                    continue
                if pieces[_piece_at(pieces, count, where[c]), LOOP] == loop:
                    continue
                for sides in range(4):
                    b, d = int64(links[a, sides & 1]), int64(links[c, sides >> 1])
                    gain = edge(space, a, b) + edge(space, c, d) - space.near_distance[a, k]
                    if gain > best:
                        gain -= edge(space, b, d)
                        if gain > best:
                            best, exchange = gain, (a, b, c, d)
    if best > -np.inf:
        a, b, c, d = exchange
        for city, old, new in ((a, b, c), (b, a, d), (c, d, a), (d, c, b)):
            _relink(links, scratch.changes, row, city, old, new)
            row += 1
        other = pieces[_piece_at(pieces, count, where[c]), LOOP]
        sizes[other] += sizes[loop]
        for piece in range(count):
            if pieces[piece, LOOP] == loop:
                pieces[piece, LOOP] = other
    return best


@inner
def _try_cycle(
    space: Space, population: Population, scratch: Scratch, member: int, begin: int, end: int
) -> tuple[float, int]:
    """The gain of the child that walk[begin:end] makes, and the number of its changes."""
    links, order, where = (
        population.links[member],
        population.orders[member],
        population.wheres[member],
    )
    walk, changes, size = scratch.walk, scratch.changes, len(order)
    gain, count, rows = 0.0, int64(0), int64(0)
    for at in range(begin, end):
        length = edge(space, walk[at], walk[at + 1])
        gain += -length if at & 1 else length
    if gain <= 0 and scratch.is_hasty:
        return 0.0, rows
    for at in range(begin, end):
        city, before, after = walk[at], walk[at - 1 if at > begin else end - 1], walk[at + 1]
        old, new = (before, after) if at & 1 else (after, before)
        _relink(links, changes, rows, city, old, new)
        rows += 1
        if not at & 1:
            low, high = min(where[city], where[old]), max(where[city], where[old])
            scratch.pieces[count, FIRST] = 0 if high - low == size - 1 else high
            count += 1
    for _ in range(_find_loops(links, order, where, scratch, count) - 1):
        gain += _join_smallest_loop(space, links, order, where, scratch, count, rows)
        if gain == -np.inf:
            break
        rows += 4
        if gain <= 0 and scratch.is_hasty:
            break
    for row in range(rows - 1, -1, -1):
        links[changes[row, CITY], changes[row, SIDE]] = changes[row, OLD]
    return gain, rows


@inlined
def _take_edge(links: Array, scratch: Scratch, own: int, other: int, at: int, side: int) -> int:
    """Follows an edge from walk[at] that only `own` has and the walk has not taken, or gives -1."""
    city, parent, pairing = scratch.walk[at], at & 1, scratch.pairing[0]
    for turn in range(2):
        to = links[own, city, side ^ turn]
        is_shared = links[other, city, 0] == to or links[other, city, 1] == to
        if not is_shared and scratch.taken[city, parent, side ^ turn] != pairing:
            scratch.taken[city, parent, side ^ turn] = pairing
            scratch.taken[to, parent, 0 if links[own, to, 0] == city else 1] = pairing
            return to
    return -1


@inner
def _adopt(population: Population, member: int, changes: Array, count: int) -> None:
    links = population.links[member]
    _recount(population, changes, count, int64(1))
    for row in range(count):
        links[changes[row, CITY], changes[row, SIDE]] = changes[row, NEW]
    city, previous = 0, links[0, 0]
    for position in range(len(links)):
        population.orders[member, position], population.wheres[member, city] = city, position
        city, previous = links[city, 0] + links[city, 1] - previous, city


@kernel
def cross(
    space: Space, population: Population, scratch: Scratch, pairs: Array, starts: Array, most: int
) -> int:
    """In each row of (member, mate, random number), the member gives way to the one of `most`
    children that gains the most for the variety that it costs. Returns how many were tried."""
    walk, seen, size, tried = scratch.walk, scratch.seen, len(starts), 0
    for pair in range(len(pairs)):
        member, mate, bits = pairs[pair, 0], pairs[pair, 1], pairs[pair, 2]
        scratch.pairing[0] += 1
        best, best_gain, best_rows, children = 0.0, 0.0, int64(0), 0
        start, at, left = bits % size, int64(0), size
        while children < most and left:
            if at == 0:
                walk[0] = starts[start]
                seen[walk[0], 0] = 0
            bits = next_random(bits)
            own, other = (mate, member) if at & 1 else (member, mate)
            city = _take_edge(population.links, scratch, own, other, at, bits >> 61)
            if city < 0:  # which happens only at the walk's start
                start, left = start + 1 if start + 1 < size else 0, left - 1
                continue
            at += 1
            walk[at], begin = city, seen[city, at & 1]
            if begin >= at or walk[begin] != city or (at - begin) & 1:
                seen[city, at & 1] = at
                continue
            gain, rows = _try_cycle(space, population, scratch, member, begin, at)
            at, children = begin, children + 1
            if gain > space.tolerance:
                loss = -_recount(population, scratch.changes, rows, int64(1))
                _recount(population, scratch.changes, rows, int64(-1))
                if gain / max(loss, 1e-9) > best:
                    best, best_gain, best_rows = gain / max(loss, 1e-9), gain, rows
                    for row in range(rows):
                        for field in range(4):
                            scratch.best_changes[row, field] = scratch.changes[row, field]
        if best_rows:
            _adopt(population, member, scratch.best_changes, best_rows)
            population.lengths[member] -= best_gain
        tried += children
    return tried
