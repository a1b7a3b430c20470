"""The compiled loops of local search.

A tour is `order` (position -> city) with its inverse `where`. Every move is made of reversals,
which a journal records, so that a kick that led nowhere is undone in the time that it took.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[Any]
# Numba compiles a function again for each type of integer, and each literal, that it is given.
int64: Any = np.int64

# How `points` gives distances. On a sphere its rows are unit vectors. With ONE_WAY costs, stop s
# is two cities that a fixed edge joins: 2s to arrive at, and 2s + 1 to leave from.
MATRIX, PLANE, PLANE_ROUNDED, PLANE_CEILING, PLANE_FLOOR, PLANE_ATT = range(6)
SPHERE, SPHERE_GEO, ONE_WAY = range(6, 9)
FIXED = -np.inf  # the length of an edge that must stay: no move that removes it can gain

MOST_CANDIDATES = 10
BREADTH = 3  # choices tried for a chain's first step, and one fewer for each later step
THREE_OPT_LEVELS = 2  # later steps are 2-opt moves, except on one-way costs, which allow none
PULL = 0.25  # the share of the edge that would close a chain, which counts against a choice
SHORTEST_WALK, LONGEST_WALK = 8, 256  # of the random walks that choose a kick's edges
JOURNAL_SIZE = 20_000
HEAD, WAITING, LOGGED = range(3)  # the entries of State.counts
# A step of a chain cuts the path after SHORT and after LONG cities. It swaps the two pieces, or
# reverses each. The first then ends at SHORT_END, and the second runs from LONG_START to LONG_END.
SHORT, LONG, SWAPS, SHORT_END, LONG_START, LONG_END = range(6)

# These allocate nothing, and counting references to their arrays would double their time.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
kernel = njit(cache=True, **_OPTIONS)
# Python must never call these: they lack its way in, which is slow to compile.
inner = njit(no_cpython_wrapper=True, **_OPTIONS)
inlined = njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)


class Space(NamedTuple):
    kind: int
    points: Array
    # An open route is a tour through one more city, the hub. These are the distances to it.
    tolls: Array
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
    steps: Array
    fronts: Array
    gains: Array
    choices: Array
    choice_gains: Array
    choices_left: Array


@inlined
def distance(kind: int, points: Array, a: int, b: int) -> float:
    if kind == MATRIX:
        return points[a, b]
    if kind == ONE_WAY:
        if a & 1 == b & 1:
            return np.inf
        return points[a >> 1, b >> 1] if a & 1 else points[b >> 1, a >> 1]
    dx, dy = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1]
    square = dx * dx + dy * dy
    if kind == PLANE:
        return math.sqrt(square)
    if kind == PLANE_ROUNDED:
        return np.floor(math.sqrt(square) + 0.5)
    if kind == PLANE_CEILING:
        return np.ceil(math.sqrt(square))
    if kind == PLANE_FLOOR:
        return np.floor(math.sqrt(square))
    if kind == PLANE_ATT:
        return np.ceil(math.sqrt(square / 10))
    dz = points[a, 2] - points[b, 2]
    angle = 2 * math.asin(min(1.0, math.sqrt(square + dz * dz) / 2))
    return angle if kind == SPHERE else np.floor(6378.388 * angle + 1)


@inlined
def edge(space: Space, a: int, b: int) -> float:
    if max(a, b) == len(space.tolls):
        return space.tolls[min(a, b)]
    return distance(space.kind, space.points, int64(a), int64(b))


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


@inlined
def _link(links: Array, other_end: Array, a: int, b: int) -> None:
    links[a, int(links[a, 0] >= 0)], links[b, int(links[b, 0] >= 0)] = b, a
    far_a, far_b = other_end[a], other_end[b]
    other_end[far_a], other_end[far_b] = far_b, far_a


@kernel
def greedy(space: Space, edges: Array, links: Array, other_end: Array, order: Array) -> None:
    """Takes each of `edges` in turn that keeps the cities in paths, and then goes from each path's
    end to the nearest other. `links` begins as -1, and `other_end` as each city itself."""
    for row in range(len(edges)):
        a, b = edges[row, 0], edges[row, 1]
        if links[a, 1] < 0 and links[b, 1] < 0 and other_end[a] != b:
            _link(links, other_end, a, b)
    ends = 0  # one of each path, kept in `order` until the tour is written there
    for city in range(len(order)):
        if links[city, 1] < 0 and city <= other_end[city]:
            order[ends] = city
            ends += 1
    city = int64(order[ends - 1])
    for left in range(ends - 1, 0, -1):
        shortest, choice, nearest = np.inf, 0, int64(order[0])
        for path in range(left):
            for end in (int64(order[path]), other_end[order[path]]):
                length = edge(space, city, end)
                if length < shortest:
                    shortest, choice, nearest = length, path, end
        order[choice], onward = order[left - 1], other_end[nearest]
        _link(links, other_end, city, nearest)
        city = onward
    previous = -1
    for position in range(len(order)):
        order[position] = city
        city, previous = links[city, 0] + links[city, 1] - previous, city


@inner
def next_random(bits: int) -> int:
    """Knuth's linear congruential generator, cut to 62 bits, of which the high ones are good."""
    return (bits * 6364136223846793005 + 1442695040888963407) & (2**62 - 1)


@inner
def _wrap(position: int, size: int) -> int:
    """position modulo size, for -size <= position < 2 size, without a division."""
    if position < 0:
        return position + size
    return position - size if position >= size else position


@inner
def _reverse(order: Array, where: Array, first: int, last: int) -> None:
    size = len(order)
    for _ in range((_wrap(last - first, size) + 1) // 2):
        a, b = order[first], order[last]
        order[first], order[last] = b, a
        where[b], where[a] = first, last
        first, last = _wrap(first + 1, size), _wrap(last - 1, size)


@inner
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


@inner
def _two_opt(state: State, a: int, b: int, c: int) -> None:
    """Reverses the path from b to c, where b is next to a. Then c is next to a."""
    size = len(state.order)
    first, last = int64(state.where[b]), int64(state.where[c])
    if state.order[_wrap(first - 1, size)] != a:
        first, last = last, first
    if 2 * _wrap(last - first, size) >= size:  # reversing the rest gives the same cycle sooner
        first, last = _wrap(last + 1, size), _wrap(first - 1, size)
    _reverse_and_log(state, first, last)


@inlined
def _place_now(steps: Array, level: int, place: int) -> int:
    """Where the chain's steps so far have taken the city at this place of the path."""
    for step in range(level):
        short, long = steps[step, SHORT], steps[step, LONG]
        if place <= long:
            if steps[step, SWAPS]:
                place += long - short if place <= short else -short
            else:
                place = short + 1 - place + (0 if place <= short else long)
    return place


@inlined
def _place_before(steps: Array, level: int, place: int) -> int:
    for step in range(level - 1, -1, -1):
        short, long = steps[step, SHORT], steps[step, LONG]
        if place <= long:
            if steps[step, SWAPS]:
                place += short if place <= long - short else short - long
            else:
                place = short + 1 - place + (0 if place <= short else long)
    return place


@inlined
def _offer(state: State, level: int, room: int, gain: float, step: tuple[int, ...]) -> None:
    """Keeps the `room` most promising steps, the best first."""
    slot = state.choices_left[level, 1]
    if slot == room:
        slot -= 1
        if gain <= state.choice_gains[level, slot]:
            return
    else:
        state.choices_left[level, 1] += 1
    while slot > 0 and state.choice_gains[level, slot - 1] < gain:
        state.choice_gains[level, slot] = state.choice_gains[level, slot - 1]
        for field in range(6):
            state.choices[level, slot, field] = state.choices[level, slot - 1, field]
        slot -= 1
    state.choice_gains[level, slot] = gain
    for field in range(6):
        state.choices[level, slot, field] = step[field]


@inlined
def _list_choices(
    space: Space, state: State, anchor: int, way: int, level: int, best: float
) -> None:
    """Lists the 2-opt and 3-opt steps that may extend a chain.

    The tour is a path from its front, at place 1, round to the anchor. The earlier steps are not
    carried out: a place is mapped through them instead. No step puts a removed edge back, or
    removes an added one.
    """
    order, where, steps, size = state.order, state.where, state.steps, len(state.order)
    front, origin = state.fronts[level], where[anchor]
    room = max(1, BREADTH - level)
    state.choices_left[level, 0] = state.choices_left[level, 1] = 0
    for k in range(space.near.shape[1]):
        joined = int64(space.near[front, k])
        gain = state.gains[level] - space.near_distance[front, k]
        if gain <= best:
            break
        real = _wrap((where[joined] - origin) * way, size)
        apart = abs(where[joined] - where[front])
        if real == 0 or apart == 1 or apart == size - 1:
            continue
        place = _place_now(steps, level, real)
        if place < 3:
            continue
        freed = _place_before(steps, level, place - 1)
        if abs(freed - real) == 1:
            city = int64(order[_wrap(origin + freed * way, size)])
            total = gain + edge(space, joined, city)
            if total > best:
                total -= PULL * edge(space, city, anchor)
                _offer(state, level, room, total, (place - 1, place - 1, 0, city, city, city))

        # Freeing the other neighbour closes a loop, which a third exchange has to open.
        if place == size - 1 or (level >= THREE_OPT_LEVELS and space.kind != ONE_WAY):
            continue
        freed = _place_before(steps, level, place + 1)
        if abs(freed - real) != 1:
            continue
        loose = order[_wrap(origin + freed * way, size)]
        gain += edge(space, joined, loose)
        for m in range(space.near.shape[1]):
            host, rest = int64(space.near[loose, m]), gain - space.near_distance[loose, m]
            if rest <= best:
                break
            real = _wrap((where[host] - origin) * way, size)
            if real == 0 or abs(real - freed) == 1:
                continue
            inside = _place_now(steps, level, real)
            if inside >= place:
                continue
            for swaps in range(inside == 1, 2):
                opened = _place_before(steps, level, inside + 2 * swaps - 1)
                if abs(opened - real) == 1:
                    city = int64(order[_wrap(origin + opened * way, size)])
                    total = rest + edge(space, host, city)
                    if total > best:
                        end, start = (host, city) if swaps else (city, host)
                        step = (inside + swaps - 1, place, swaps, end, start, joined)
                        total -= PULL * edge(space, city, anchor)
                        _offer(state, level, room, total, step)


@inner
def _try_chain(space: Space, state: State, anchor: int, way: int) -> float:
    """Makes a chain of steps that pays in the end, after Lin and Kernighan (1973)."""
    size, steps = len(state.order), state.steps
    state.fronts[0] = state.order[_wrap(state.where[anchor] + way, size)]
    state.gains[0] = edge(space, anchor, state.fronts[0])
    level = int64(0)
    best, best_length, descended = space.tolerance, 0, True
    while level >= 0:
        if descended:
            _list_choices(space, state, anchor, way, level, best)
        descended = False
        slot = state.choices_left[level, 0]
        if slot == state.choices_left[level, 1]:
            if best_length:
                break
            level -= 1
            continue
        state.choices_left[level, 0] += 1
        for field in range(6):
            steps[level, field] = state.choices[level, slot, field]
        front = steps[level, LONG_START if steps[level, SWAPS] else SHORT_END]
        way_home = edge(space, front, anchor)
        gain = state.choice_gains[level, slot] + PULL * way_home
        state.fronts[level + 1], state.gains[level + 1], closed = front, gain, gain - way_home
        if closed > best:
            best, best_length = closed, level + 1
        if level + 1 < len(steps):
            level, descended = level + 1, True
        elif best_length:
            break
    for move in range(best_length):
        front, end, start = state.fronts[move], steps[move, SHORT_END], steps[move, LONG_START]
        _two_opt(state, anchor, front, end)
        if steps[move, LONG] > steps[move, SHORT]:
            _two_opt(state, front, start, steps[move, LONG_END])
        if steps[move, SWAPS]:
            _two_opt(state, anchor, end, start)
    return best if best_length else 0.0


@kernel
def descend(space: Space, state: State, most_cities: int) -> float:
    """Tries queued cities until none is left, or a limit is reached. Returns the gain."""
    total = 0.0
    for _ in range(most_cities):
        if state.counts[WAITING] == 0 or state.counts[LOGGED] + 3 * len(state.steps) > JOURNAL_SIZE:
            break
        city = int64(state.queue[state.counts[HEAD]])
        state.counts[HEAD] = _wrap(state.counts[HEAD] + 1, len(state.order))
        state.counts[WAITING] -= 1
        state.queued[city] = False
        for way in (1, -1):
            gain = _try_chain(space, state, city, way)
            total += gain
            if gain > 0:
                break
    return total


@inner
def _choose_cuts(space: Space, state: State, bits: int, cuts: Array) -> None:
    """Four positions, in order. A long edge is the likeliest to be wrong, so the first cut is the
    longest of a few anywhere, and each later one the longest late on a walk from the last."""
    order, near, size = state.order, space.near, len(state.order)
    walk = max(SHORTEST_WALK, min(LONGEST_WALK, size // 4) >> (bits >> 20 & 3))
    # One kick in four looks harder, and walks by far candidates, to get from cluster to cluster.
    city, strides = bits % size, bits >> 10 & 3 == 0
    samples = min(64, size // 4) if strides else 4
    for found in range(4):
        position, worst = int64(state.where[city]), -np.inf
        for left in range(walk if found else samples, 0, -1):
            bits = next_random(bits)
            rank = (bits >> 40) * near.shape[1] >> 22
            if strides:
                rank = max(rank, (bits >> 30 & 1023) * near.shape[1] >> 10)
                while rank and near[city, rank] < 0:
                    rank -= 1
            step = near[city, rank] if found else (bits >> 30) % size
            city = step if 0 <= step < len(space.tolls) else city
            if 2 * left <= walk or not found:
                at = _wrap(state.where[city] - (bits >> 29 & 1), size)
                excess = edge(space, order[at], order[_wrap(at + 1, size)])
                excess -= space.near_distance[city, 0]
                for earlier in range(found):
                    excess = -np.inf if cuts[earlier] == at else excess
                if excess > worst:
                    position, worst = at, excess
        city, slot = int64(order[_wrap(position + (bits >> 28 & 1), size)]), found
        while slot > 0 and cuts[slot - 1] > position:
            cuts[slot] = cuts[slot - 1]
            slot -= 1
        cuts[slot] = position


@inner
def _double_bridge(space: Space, state: State, cuts: Array) -> float:
    """Rejoins four edges in the one way that no chain undoes."""
    order, size = state.order, len(state.order)
    for k in range(4):
        cuts[k] = max(cuts[k], cuts[k - 1] + 1) if k else cuts[k]
        while edge(space, order[cuts[k] % size], order[(cuts[k] + 1) % size]) == FIXED:
            cuts[k] += 1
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
        gain += edge(space, tail, order[(cuts[k] + 1) % size])
        gain -= edge(space, tail, across)
    for k in range(4):
        if k != longest:
            _reverse_and_log(state, (cuts[k] + 1) % size, cuts[k + 1] % size)
    _reverse_and_log(state, (cuts[longest + 1] + 1) % size, cuts[longest] % size)
    return gain


@kernel
def kick(space: Space, state: State, draws: Array, cuts: Array) -> float:
    """Kicks the tour once for each random number, keeping what is no longer."""
    total = 0.0
    for row in range(len(draws)):
        state.counts[LOGGED] = 0
        _choose_cuts(space, state, draws[row], cuts)
        gain = _double_bridge(space, state, cuts)
        gain += descend(space, state, int64(JOURNAL_SIZE))
        if gain >= 0:
            total += gain
        else:
            for entry in range(state.counts[LOGGED] - 1, -1, -1):
                _reverse(state.order, state.where, state.journal[entry, 0], state.journal[entry, 1])
    return total


@kernel
def tour_cost(space: Space, order: Array) -> float:
    """Without the fixed edges."""
    total = 0.0
    for position in range(len(order)):
        length = edge(space, order[position - 1], order[position])
        total += 0.0 if length == FIXED else length
    return total
