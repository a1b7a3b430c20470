"""Turns priorities into schedules that respect the units. A lower key goes first."""

import numpy as np
from numba import njit

from rlyard.families.hls.problem.design import Flow
from rlyard.families.hls.problem.graph import Floats, Ints

LOOK_AHEAD = 15  # of the operations that will soon be ready, which a patient unit considers


@njit(cache=True, inline="always")
def _before(keys: Floats, a: int, b: int) -> bool:
    return keys[a] < keys[b] or (keys[a] == keys[b] and a < b)


@njit(cache=True)
def _push(heap: Ints, base: int, size: int, keys: Floats, item: int) -> None:
    while size and _before(keys, item, heap[base + (size - 1) // 2]):
        heap[base + size] = heap[base + (size - 1) // 2]
        size = (size - 1) // 2
    heap[base + size] = item


@njit(cache=True)
def _sink(heap: Ints, base: int, size: int, keys: Floats, place: int) -> None:
    item = heap[base + place]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and _before(keys, heap[base + child + 1], heap[base + child]):
            child += 1
        if not _before(keys, heap[base + child], item):
            break
        heap[base + place], place = heap[base + child], child
    heap[base + place] = item


@njit(cache=True)
def _pop(heap: Ints, base: int, size: int, keys: Floats) -> int:
    """`size` is what remains."""
    top, heap[base] = heap[base], heap[base + size]
    _sink(heap, base, size, keys, 0)
    return top


@njit(cache=True)
def list_schedule(flow: Flow, units: Ints, keys: Floats) -> Ints:
    """Cycle by cycle, starts the ready operations while a unit is free."""
    kind, delay, busy, first, targets, inputs, _ = flow
    size, classes = len(kind), len(units)
    bases = np.zeros(classes + 1, np.int64)  # where each class's part of `ready` and `free` begins
    for i in range(size):
        bases[kind[i] + 1] += 1
    for k in range(classes):
        bases[k + 1] += bases[k]
    starts, missing, due = np.zeros(size, np.int64), inputs.copy(), np.zeros(size, np.float64)
    waiting, ready, free = starts.copy(), starts.copy(), starts.copy()
    readies, begun, waits = np.zeros(classes, np.int64), np.zeros(classes, np.int64), 0
    for i in range(size):
        if not missing[i]:
            waiting[waits] = i
            waits += 1

    now, never, root = 0, 1 << 60, bases[0]  # a literal 0 would compile the heap again
    while now < never:
        while waits and due[waiting[0]] <= now:
            waits -= 1
            i = _pop(waiting, root, waits, due)
            _push(ready, bases[kind[i]], readies[kind[i]], keys, i)
            readies[kind[i]] += 1
        soonest = never
        for k in range(classes):
            while readies[k]:
                # A class's operations are equally long, so its units come free in turn.
                if begun[k] >= units[k] and free[bases[k] + begun[k] - units[k]] > now:
                    soonest = min(soonest, free[bases[k] + begun[k] - units[k]])
                    break
                readies[k] -= 1
                i = _pop(ready, bases[k], readies[k], keys)
                starts[i], free[bases[k] + begun[k]] = now, now + busy[i]
                begun[k] += 1
                for edge in range(first[i], first[i + 1]):
                    j = targets[edge]
                    due[j] = max(due[j], now + delay[i])
                    missing[j] -= 1
                    if not missing[j]:
                        _push(waiting, root, waits, due, j)
                        waits += 1
        now = min(soonest, int(due[waiting[0]])) if waits else soonest
    return starts


@njit(cache=True)
def patient_schedule(flow: Flow, units: Ints, keys: Floats, prices: Floats) -> Ints:
    """List scheduling in which a free unit may wait for an operation that is not yet ready.

    Each cycle of waiting adds that operation's price to its key. The class that can end an
    operation soonest chooses first, so it sees all that will be ready by then (Giffler and
    Thompson, 1960).
    """
    kind, delay, busy, first, targets, inputs, _ = flow
    size, classes = len(kind), len(units)
    bases, lengths = np.zeros(classes + 1, np.int64), np.zeros(classes, np.int64)
    for i in range(size):
        bases[kind[i] + 1] += 1
        lengths[kind[i]] = busy[i]
    readies, waits, pools = np.zeros(classes, np.int64), lengths.copy(), lengths.copy()
    for k in range(classes):
        waits[k], pools[k] = 0, min(units[k], bases[k + 1])
        bases[k + 1] += bases[k]
    starts, missing = np.zeros(size, np.int64), inputs.copy()
    due, free = np.zeros(size, np.float64), np.zeros(size, np.float64)
    waiting, ready, pool = starts.copy(), starts.copy(), starts.copy()  # a heap for each class
    for i in range(size):
        pool[i], starts[i] = i, -1
        if not missing[i]:
            waiting[bases[kind[i]] + waits[kind[i]]] = i
            waits[kind[i]] += 1

    for _step in range(size):
        k, now = -1, 0.0
        for other in range(classes):
            base = bases[other]
            while waits[other] and starts[waiting[base]] >= 0:  # it was waited for, and has begun
                waits[other] -= 1
                _pop(waiting, base, waits[other], due)
            if readies[other] or waits[other]:
                time = max(free[pool[base]], due[ready[base] if readies[other] else waiting[base]])
                if k < 0 or time + lengths[other] < now + lengths[k]:
                    k, now = other, time
        base = bases[k]
        while waits[k] and due[waiting[base]] <= now:
            waits[k] -= 1
            j = _pop(waiting, base, waits[k], due)
            if starts[j] < 0:
                _push(ready, base, readies[k], keys, j)
                readies[k] += 1

        i, least = ready[base], keys[ready[base]]
        for j in waiting[base : base + min(waits[k], LOOK_AHEAD)]:
            key = keys[j] + prices[j] * (due[j] - now)
            if starts[j] < 0 and due[j] < now + lengths[k] and key < least:
                i, least = j, key
        if i == ready[base]:
            readies[k] -= 1
            _pop(ready, base, readies[k], keys)
        starts[i] = int(max(now, due[i]))
        place = 0
        if starts[i] > now:  # it takes the unit that idles least
            for other in range(pools[k]):
                if free[pool[base + place]] < free[pool[base + other]] <= starts[i]:
                    place = other
        free[pool[base + place]] = starts[i] + busy[i]
        _sink(pool, base, pools[k], free, place)
        for edge in range(first[i], first[i + 1]):
            j = targets[edge]
            due[j] = max(due[j], starts[i] + delay[i])
            missing[j] -= 1
            if not missing[j]:
                _push(waiting, bases[kind[j]], waits[kind[j]], due, j)
                waits[kind[j]] += 1
    return starts


@njit(cache=True)
def serial_schedule(flow: Flow, units: Ints, keys: Floats) -> Ints:
    """Places one operation at a time, as early as it fits. This may leave a unit idle."""
    kind, delay, busy, first, targets, inputs, _ = flow
    size, horizon = len(kind), 2
    for i in range(size):
        horizon += max(delay[i], busy[i])
    loads = np.zeros((len(units), horizon), np.int32)
    skips = loads.copy()  # from a start that no longer fits, how far to the next that might
    starts, missing, heap = np.zeros(size, np.int64), inputs.copy(), np.zeros(size, np.int64)
    root = count = first[0]  # a literal 0 would compile the heap again
    for i in range(size):
        if not missing[i]:
            _push(heap, root, count, keys, i)
            count += 1

    while count:
        count -= 1
        i = _pop(heap, root, count, keys)
        k, start = kind[i], starts[i]
        while skips[k, start]:
            skips[k, start] += skips[k, start + skips[k, start]]
            start += skips[k, start]
        starts[i], blocked = start, max(0, start - busy[i] + 1)
        for cycle in range(start, start + busy[i]):
            loads[k, cycle] += 1
            if loads[k, cycle] == units[k]:
                for other in range(max(blocked, cycle - busy[i] + 1), cycle + 1):
                    skips[k, other] = max(skips[k, other], 1)
                blocked = cycle + 1
        for edge in range(first[i], first[i + 1]):
            j = targets[edge]
            starts[j] = max(starts[j], start + delay[i])
            missing[j] -= 1
            if not missing[j]:
                _push(heap, root, count, keys, j)
                count += 1
    return starts


@njit(cache=True)
def _latency(flow: Flow, starts: Ints) -> int:
    latency = 0
    for i in range(len(starts)):
        latency = max(latency, starts[i] + flow.delay[i])
    return latency


@njit(cache=True)
def _mirrored(flow: Flow, starts: Ints) -> Floats:
    """The same schedule's starts, with time running the other way."""
    mirror, latency = np.zeros(len(starts), np.float64), _latency(flow, starts)
    for i in range(len(starts)):
        mirror[i] = latency - starts[i] - flow.delay[i]
    return mirror


@njit(cache=True)
def tighten(flow: Flow, opposite: Flow, units: Ints, starts: Ints) -> Ints:
    """Packs everything as late, then as early, as the units allow, while that helps."""
    while True:
        late = serial_schedule(opposite, units, _mirrored(flow, starts))
        packed = serial_schedule(flow, units, _mirrored(flow, late))
        if _latency(flow, packed) >= _latency(flow, starts):
            return packed
        starts = packed


@njit(cache=True)
def soft_latencies(
    flow: Flow, units: Ints, keys: Floats, prices: Floats, serial: bool, softness: float
) -> Floats:
    """For each row of keys and prices, a smooth maximum of the times at which the results end.

    Unlike the latency, it also falls when just one of several late results comes sooner.
    """
    found = np.zeros(len(keys), np.float64)
    for row in range(len(keys)):
        if serial:
            starts = serial_schedule(flow, units, keys[row])
        else:
            starts = patient_schedule(flow, units, keys[row], prices[row])
        latency, total = _latency(flow, starts), 0.0
        for i in range(len(starts)):
            if flow.first[i] == flow.first[i + 1]:
                total += np.exp((starts[i] + flow.delay[i] - latency) / softness)
        found[row] = latency + softness * np.log(total)
    return found
