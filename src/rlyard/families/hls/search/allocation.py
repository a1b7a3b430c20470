"""Meets a deadline with few units, by trying allocations with a scheduler for fixed units."""

import heapq
import math
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from rlyard.families.hls.problem.design import Goal, Limited, Timed
from rlyard.families.hls.problem.graph import Ints
from rlyard.families.hls.search.bounds import latency_bound, unit_bounds
from rlyard.families.hls.search.passes import Fit

MOST_TRIES = 200
MOST_STEPS = 300_000  # operations and edges, over all the allocations that are tried in order
FAILURE_STEPS = 30_000  # likewise, over those on which a costlier scheduler fails
FAILURES = (3, 36)  # but within this range


def lower_bound(problem: Goal) -> float:
    """On the latency, or on the area: that of the first allocation that no bound rules out."""
    design = problem.design
    if isinstance(problem, Limited):
        return latency_bound(design, problem.units)
    for units in _in_order_of_area(problem):
        if latency_bound(design, units) <= problem.horizon:
            break
    return design.area(units)


def solve(problem: Goal, fit: Fit) -> Ints:
    """For a deadline: the first allocation that fits, in order of area from the window bound.

    If that takes too many tries, it bisects down from the units of ASAP instead.
    """
    if isinstance(problem, Limited):
        return fit(problem.units, latency_bound(problem.design, problem.units))
    attempt = _attempter(problem, fit)
    for units in _in_order_of_area(problem):
        if (starts := attempt(units)) is not None:
            return starts

    design, low = problem.design, unit_bounds(problem)
    high = np.maximum(design.units(design.earliest), low)
    best = _bisect(attempt, low, high, design.earliest)
    for k in np.argsort(-design.areas * design.units(best), kind="stable"):
        units = np.maximum(design.units(best), low)
        best = _bisect(attempt, np.where(np.arange(len(low)) == k, low, units), units, best)
    return best


def improve(problem: Goal, starts: Ints, fit: Fit) -> Ints:
    """Spends a costlier scheduler only on the allocations just below one that is known to fit."""
    design = problem.design
    if isinstance(problem, Limited):
        return min(starts, solve(problem, fit), key=design.latency)
    fewest, most = FAILURES
    failures = max(fewest, min(most, FAILURE_STEPS // (len(design) + len(design.graph.edges))))
    attempt, low = _attempter(problem, fit, failures), unit_bounds(problem)
    for _ in range(_tries(problem)):
        cheaper = _cheaper(problem, np.maximum(design.units(starts), low), low)
        if (better := next((s for s in map(attempt, cheaper) if s is not None), None)) is None:
            break
        starts = better
    return starts


def _attempter(
    problem: Timed, fit: Fit, failures: float = math.inf
) -> Callable[[Ints], Ints | None]:
    """Gives a schedule that meets the deadline on some units, until it has had its failures."""
    design, failed = problem.design, set[tuple[int, ...]]()

    def attempt(units: Ints) -> Ints | None:
        if len(failed) >= failures or tuple(units) in failed:
            return None
        if latency_bound(design, units) <= problem.horizon:
            starts = fit(units, problem.horizon)
            if design.latency(starts) <= problem.horizon:
                return starts
            failed.add(tuple(units))
        return None

    return attempt


def _tries(problem: Timed) -> int:
    steps = len(problem.design) + len(problem.design.graph.edges)
    return max(2, min(MOST_TRIES, MOST_STEPS // steps))


def _in_order_of_area(problem: Timed) -> Iterator[Ints]:
    design, low = problem.design, unit_bounds(problem)
    most, heap = np.bincount(design.kind), [(design.area(low), low.tolist(), 0)]
    for _ in range(_tries(problem)):
        if not heap:
            return
        _, counts, last = heapq.heappop(heap)
        yield np.array(counts)
        for k in range(last, len(counts)):  # adding in order of class reaches each just once
            if counts[k] < most[k]:
                larger = np.array(counts) + (np.arange(len(counts)) == k)
                heapq.heappush(heap, (design.area(larger), larger.tolist(), k))


def _bisect(attempt: Callable[[Ints], Ints | None], low: Ints, high: Ints, best: Ints) -> Ints:
    """Along the line from `low` to `high`, which `best` fits."""
    steps = int((high - low).max())
    failing, fitting = -1, steps
    while fitting - failing > 1:
        middle = (failing + fitting) // 2
        if (starts := attempt(low - (low - high) * middle // steps)) is None:
            failing = middle
        else:
            best, fitting = starts, middle
    return best


def _cheaper(problem: Timed, units: Ints, low: Ints) -> Iterator[Ints]:
    """One unit fewer; then some fewer, and as many of another class as still leaves a saving."""
    areas, single = problem.design.areas, np.eye(len(units), dtype=np.int64)
    spare = [k for k in np.argsort(-areas, kind="stable") if units[k] > low[k]]
    yield from (units - single[k] for k in spare)
    exchanges = (
        units - dropped * single[k] + min(added, len(problem.design)) * single[other]
        for dropped in (1, 2, 3)
        for k in spare
        if units[k] - dropped >= low[k]
        for other in range(len(units))
        if other != k and areas[other]
        if (added := math.ceil(dropped * areas[k] / areas[other] - 1e-9) - 1) > 0
    )
    yield from islice(exchanges, _tries(problem))
