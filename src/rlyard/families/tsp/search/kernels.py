"""The compiled loops of local search.

They share one file because Numba's cache notices an edit only to a function's own file.

A tour is `order` (position -> city) with its inverse `where`. Every move is made of reversals,
which a journal records, so that a kick that led nowhere is undone in the time that it took.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[Any]

# How `points` gives distances. On a sphere its rows are unit vectors.
MATRIX, PLANE, PLANE_ROUNDED, PLANE_CEILING, PLANE_ATT, SPHERE, SPHERE_GEO = range(7)

MOST_CANDIDATES = 10
BREADTH = (5, 3, 2)  # choices tried at the first levels of a chain; deeper levels try one
LONGEST_SEGMENT = 3  # cities that Or-opt moves at once
KICK_WALK = 8  # steps of the random walks that choose a kick's edges
JOURNAL_SIZE = 20_000
HEAD, WAITING, LOGGED = range(3)  # the entries of State.counts

# These allocate nothing, and counting references to their arrays would double their time.
kernel = njit(cache=True, _nrt=False, error_model="numpy")


class Space(NamedTuple):
    kind: int
    points: Array
    near: Array  # each city's candidates, nearest first, padded with -1
    near_distance: Array
    tolerance: float  # a smaller gain may be rounding error


class State(NamedTuple):
    order: Array
    where: Array
    queue: Array  # a ring of the cities whose edges have changed since they were last tried
    queued: Array
    counts: Array
    journal: Array
    # A chain's search tree, one row a level.
    cuts: Array
    fronts: Array
    gains: Array
    choices: Array
    choice_gains: Array
    choices_left: Array


@kernel
def distance(kind: int, points: Array, a: int, b: int) -> float:
    if kind == MATRIX:
        return points[a, b]
    dx, dy = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1]
    square = dx * dx + dy * dy
    if kind == PLANE:
        return math.sqrt(square)
    if kind == PLANE_ROUNDED:
        return np.floor(math.sqrt(square) + 0.5)
    if kind == PLANE_CEILING:
        return np.ceil(math.sqrt(square))
    if kind == PLANE_ATT:
        return np.ceil(math.sqrt(square / 10))
    dz = points[a, 2] - points[b, 2]
    angle = 2 * math.asin(min(1.0, math.sqrt(square + dz * dz) / 2))
    return angle if kind == SPHERE else np.floor(6378.388 * angle + 1)


@kernel
def fill_distances(kind: int, points: Array, others: Array, out: Array) -> None:
    """out[a, k] becomes the distance from a to others[a, k]."""
    for a in range(out.shape[0]):
        for k in range(out.shape[1]):
            out[a, k] = distance(kind, points, a, others[a, k])


@kernel
def nearest_neighbour(kind: int, points: Array, nearest: Array, order: Array, where: Array) -> None:
    """Rearranges `order` so that each city is followed by its nearest unvisited one."""
    for position in range(1, len(order)):
        city, choice = order[position - 1], -1
        for k in range(nearest.shape[1]):
            if where[nearest[city, k]] >= position:
                choice = nearest[city, k]
                break
        if choice < 0:
            shortest = np.inf
            for later in range(position, len(order)):
                length = distance(kind, points, city, order[later])
                if length < shortest:
                    shortest, choice = length, order[later]
        displaced = order[position]
        order[where[choice]], where[displaced] = displaced, where[choice]
        order[position], where[choice] = choice, position


@kernel
def _wrap(position: int, size: int) -> int:
    """position modulo size, for -size <= position < 2 size, without a division."""
    if position < 0:
        return position + size
    return position - size if position >= size else position


@kernel
def _reverse(order: Array, where: Array, first: int, last: int) -> None:
    size = len(order)
    for _ in range((_wrap(last - first, size) + 1) // 2):
        a, b = order[first], order[last]
        order[first], order[last] = b, a
        where[b], where[a] = first, last
        first, last = _wrap(first + 1, size), _wrap(last - 1, size)


@kernel
def _reverse_and_log(state: State, first: int, last: int) -> None:
    _reverse(state.order, state.where, first, last)
    logged = state.counts[LOGGED]
    state.journal[logged, 0], state.journal[logged, 1] = first, last
    state.counts[LOGGED] = logged + 1
    size = len(state.order)
    for position in (_wrap(first - 1, size), first, last, _wrap(last + 1, size)):
        city = state.order[position]
        if not state.queued[city]:
            state.queued[city] = True
            state.queue[_wrap(state.counts[HEAD] + state.counts[WAITING], size)] = city
            state.counts[WAITING] += 1


@kernel
def _two_opt(state: State, a: int, b: int, c: int) -> None:
    """Reverses the path from b to c, where b is next to a. Then c is next to a."""
    size = len(state.order)
    first, last = np.int64(state.where[b]), np.int64(state.where[c])
    if state.order[_wrap(first - 1, size)] != a:
        first, last = last, first
    if 2 * _wrap(last - first, size) >= size:  # reversing the rest gives the same cycle sooner
        first, last = _wrap(last + 1, size), _wrap(first - 1, size)
    _reverse_and_log(state, first, last)


@kernel
def _list_choices(
    space: Space, state: State, anchor: int, way: int, level: int, best: float
) -> None:
    """Lists the 2-opt moves that may extend a chain, the most promising last.

    Seen from the anchor, each move reverses the first `cut` cities of the path. The earlier moves
    are not carried out: a position is mapped through their cuts instead.
    """
    order, where, size = state.order, state.where, len(state.order)
    front, origin = state.fronts[level], where[anchor]
    room = BREADTH[level] if level < len(BREADTH) else 1
    found = 0
    for k in range(space.near.shape[1]):
        joined = space.near[front, k]
        gain = state.gains[level] - space.near_distance[front, k]
        if joined < 0 or gain <= best:
            break
        real = _wrap((where[joined] - origin) * way, size)
        apart = abs(where[joined] - where[front])
        if real == 0 or apart == 1 or apart == size - 1:  # never put a removed edge back
            continue
        cut = real
        for earlier in range(level):
            if cut <= state.cuts[earlier]:
                cut = state.cuts[earlier] + 1 - cut
        cut -= 1
        freed = cut
        for earlier in range(level - 1, -1, -1):
            if freed <= state.cuts[earlier]:
                freed = state.cuts[earlier] + 1 - freed
        if cut < 2 or abs(freed - real) != 1:  # never remove an added edge
            continue
        city = order[_wrap(origin + freed * way, size)]
        gain += distance(space.kind, space.points, joined, city)
        slot = found
        while slot > 0 and state.choice_gains[level, slot - 1] > gain:
            state.choice_gains[level, slot] = state.choice_gains[level, slot - 1]
            state.choices[level, slot, 0] = state.choices[level, slot - 1, 0]
            state.choices[level, slot, 1] = state.choices[level, slot - 1, 1]
            slot -= 1
        state.choice_gains[level, slot] = gain
        state.choices[level, slot, 0], state.choices[level, slot, 1] = cut, city
        found += 1
    state.choices_left[level, 0], state.choices_left[level, 1] = max(0, found - room), found


@kernel
def _try_chain(space: Space, state: State, anchor: int, way: int) -> float:
    """Makes a chain of 2-opt moves that pays in the end, after Lin and Kernighan (1973)."""
    size, depth = len(state.order), len(state.cuts)
    state.fronts[0] = state.order[_wrap(state.where[anchor] + way, size)]
    state.gains[0] = distance(space.kind, space.points, anchor, state.fronts[0])
    level: Any = np.int64(0)  # Numba would compile _list_choices once more for a literal 0
    best, best_length, descended = space.tolerance, 0, True
    while level >= 0:
        if descended:
            _list_choices(space, state, anchor, way, level, best)
        descended = False
        slot = state.choices_left[level, 1] - 1
        if slot < state.choices_left[level, 0]:
            if best_length:
                break
            level -= 1
            continue
        state.choices_left[level, 1] = slot
        city, gain = state.choices[level, slot, 1], state.choice_gains[level, slot]
        state.cuts[level] = state.choices[level, slot, 0]
        state.fronts[level + 1], state.gains[level + 1] = city, gain
        closed = gain - distance(space.kind, space.points, city, anchor)
        if closed > best:
            best, best_length = closed, level + 1
        if level + 1 < depth:
            level, descended = level + 1, True
        elif best_length:
            break
    for move in range(best_length):
        _two_opt(state, anchor, state.fronts[move], state.fronts[move + 1])
    return best if best_length else 0.0


@kernel
def _try_or_opt(space: Space, state: State, first: int, way: int) -> float:
    """Moves a short segment that starts at `first` to beside one of that city's candidates."""
    order, where, size = state.order, state.where, len(state.order)
    kind, points = space.kind, space.points
    before = np.int64(order[_wrap(where[first] - way, size)])
    for length in range(1, min(LONGEST_SEGMENT, size - 4) + 1):
        last = np.int64(order[_wrap(where[first] + (length - 1) * way, size)])
        after = np.int64(order[_wrap(where[last] + way, size)])
        saved = distance(kind, points, before, first) + distance(kind, points, last, after)
        saved -= distance(kind, points, before, after)
        for k in range(space.near.shape[1]):
            host = np.int64(space.near[first, k])
            if host < 0 or space.near_distance[first, k] >= saved:
                break
            for side in (1, -1):
                other = np.int64(order[_wrap(where[host] + side * way, size)])
                left, right = (host, other) if side == 1 else (other, host)
                if not length < _wrap((where[left] - where[first]) * way, size) < size - 2:
                    continue  # the edge touches the segment's ends, which a chain covers
                gain = saved + distance(kind, points, host, other)
                gain -= space.near_distance[first, k] + distance(kind, points, last, other)
                if gain > space.tolerance:
                    _two_opt(state, before, first, left)
                    _two_opt(state, before, left, after)
                    if right == other and length > 1:
                        _two_opt(state, left, last, first)
                    return gain
    return 0.0


@kernel
def descend(space: Space, state: State, most_cities: int) -> float:
    """Tries queued cities until none is left, or a limit is reached. Returns the gain."""
    total = 0.0
    for _ in range(most_cities):
        if state.counts[WAITING] == 0 or state.counts[LOGGED] + len(state.cuts) + 3 > JOURNAL_SIZE:
            break
        city = np.int64(state.queue[state.counts[HEAD]])
        state.counts[HEAD] = _wrap(state.counts[HEAD] + 1, len(state.order))
        state.counts[WAITING] -= 1
        state.queued[city] = False
        for way in (1, -1):
            gain = _try_chain(space, state, city, way)
            if gain == 0:
                gain = _try_or_opt(space, state, city, way)
            total += gain
            if gain > 0:
                break
    return total


@kernel
def _double_bridge(space: Space, state: State, draws: Array, cuts: Array) -> float:
    """Rejoins four edges that lie near each other in the one way that no chain undoes."""
    order, size = state.order, len(state.order)
    city = draws[0] % size
    for found in range(4):
        position, slot = state.where[city], found
        while slot > 0 and cuts[slot - 1] > position:
            cuts[slot] = cuts[slot - 1]
            slot -= 1
        cuts[slot] = position
        bits = draws[found + 1]
        for _ in range(KICK_WALK):
            step = space.near[city, (bits & 127) % space.near.shape[1]]
            city = step if step >= 0 else city
            bits >>= 7
    for k in range(1, 4):
        cuts[k] = max(cuts[k], cuts[k - 1] + 1)
    if cuts[3] - cuts[0] >= size:
        return 0.0
    cuts[4] = cuts[0] + size

    longest = 0
    for k in range(1, 4):
        if cuts[k + 1] - cuts[k] > cuts[longest + 1] - cuts[longest]:
            longest = k
    gain = 0.0
    for k in range(4):
        tail, across = order[cuts[k] % size], order[(cuts[(k + 2) % 4] + 1) % size]
        gain += distance(space.kind, space.points, tail, order[(cuts[k] + 1) % size])
        gain -= distance(space.kind, space.points, tail, across)
    for k in range(4):
        if k != longest:
            _reverse_and_log(state, (cuts[k] + 1) % size, cuts[k + 1] % size)
    _reverse_and_log(state, (cuts[longest + 1] + 1) % size, cuts[longest] % size)
    return gain


@kernel
def kick(space: Space, state: State, draws: Array, cuts: Array) -> float:
    """Kicks the tour once for each row of random numbers, keeping what is no longer."""
    total = 0.0
    for row in range(len(draws)):
        state.counts[LOGGED] = 0
        gain = _double_bridge(space, state, draws[row], cuts)
        gain += descend(space, state, np.int64(JOURNAL_SIZE))
        if gain >= 0:
            total += gain
        else:
            for entry in range(state.counts[LOGGED] - 1, -1, -1):
                _reverse(state.order, state.where, state.journal[entry, 0], state.journal[entry, 1])
    return total
