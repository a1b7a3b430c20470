"""The lengths and durations of legs, and the times along a route."""

import math
from typing import Any

import numpy as np
from numba import njit

from rlyard.families.vrp.search import lanes
from rlyard.families.vrp.search.layout import Array, Row

# These allocate nothing, and counting references to their arrays would double their time.
kernel = njit(cache=True, _nrt=False, error_model="numpy", no_cfunc_wrapper=True)
_PRIVATE = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
inlined = njit(forceinline=True, **_PRIVATE)
called = njit(**_PRIVATE)


@inlined
def leg_length(geometry: Any, places: Array, lengths: Array, tail: int, head: int) -> Any:
    if geometry.has_matrix:
        return lengths[tail, head]
    if head > geometry.customers and (geometry.open or tail == 0):
        return np.float32(0)
    a, b = places[np.uint64(tail)], places[np.uint64(head)]
    length = np.sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y))
    return np.floor(length + geometry.rounding) if geometry.rounded else length


@inlined
def plane_lengths(geometry: Any, place: Any, row: Row, first: int) -> Any:
    """Between a place and sixteen stops of a route."""
    east, north = lanes.load(row.x, first) - place.x, lanes.load(row.y, first) - place.y
    length = lanes.root(east * east + north * north)
    return lanes.floor(length + geometry.rounding) if geometry.rounded else length


@inlined
def exact_duration(geometry: Any, places: Array, table: Array, tail: int, head: int) -> Any:
    if geometry.has_matrix:
        return table[tail, head]
    if head > geometry.customers and geometry.open:
        return 0.0
    a, b = places[tail], places[head]
    length = math.sqrt((a.exact_x - b.exact_x) ** 2 + (a.exact_y - b.exact_y) ** 2)
    if geometry.rounded:
        return np.floor(length + 0.5 if geometry.rounding else 10 * length)
    return length


@called
def is_on_time(geometry: Any, places: Array, table: Array, row: Row, size: int) -> bool:
    clock = places[0].exact_service
    for position in range(size + 1):
        tail, head = int(row.place[position]), int(row.place[position + 1])
        clock += exact_duration(geometry, places, table, tail, head)
        clock = max(clock, places[head].exact_opens)
        if clock > places[head].exact_closes:
            return False
        clock += places[head].exact_service
    return True


@inlined
def _duration(geometry: Any, durations: Array, row: Row, position: int) -> Any:
    if geometry.has_durations:
        return durations[int(row.place[position]), int(row.place[position + 1])]
    return row.leg[position] if row.leg[position] < geometry.forbidden else np.float32(0)


@inlined
def retime(
    geometry: Any, places: Array, durations: Array, row: Row, size: int, first: int, last: int
) -> int:
    """Updates the times after the legs from `first` to `last` changed. Returns its steps."""
    clock, ahead = row.leave[first], first + 1
    while ahead <= size:
        place = places[np.uint32(row.place[ahead])]
        clock = max(clock + _duration(geometry, durations, row, ahead - 1), place.opens)
        clock += place.service
        if clock == row.leave[ahead] and ahead > last:
            break
        row.leave[ahead] = clock
        ahead += 1
    clock, behind = row.latest[last + 1], last
    while behind >= 1:
        place = places[np.uint32(row.place[behind])]
        clock -= _duration(geometry, durations, row, behind) + place.service
        clock = min(clock, place.closes)
        if clock == row.latest[behind] and behind <= first:
            break
        row.latest[behind] = clock
        behind -= 1
    return ahead - behind
