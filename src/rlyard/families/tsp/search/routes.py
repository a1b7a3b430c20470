"""Closed tours and open routes, on two-way or one-way costs, around forbidden legs."""

import math
import time
from dataclasses import dataclass

import numpy as np

from rlyard.families.tsp.problem.instance import Floats, Instance, Tour
from rlyard.families.tsp.search import forbidden, one_way
from rlyard.families.tsp.search.effort import Effort
from rlyard.families.tsp.search.iterated import TourSearch, compile_search
from rlyard.families.tsp.search.space import (
    build_space,
    distance_matrix,
    in_spatial_order,
    with_hub,
)

KICKS_PER_STOP, MOST_KICKS = 20, 10_000  # the work of a search that is given no time limit
MOST_EXACT_STOPS = 16


@dataclass(frozen=True)
class Route:
    order: Tour  # each stop once; a closed tour does not repeat its first
    seconds: float  # spent searching, without loading the compiled loops
    is_feasible: bool = True  # if not, `order` uses a forbidden leg
    is_proven: bool = False  # a feasible route is the shortest; otherwise, none is feasible
    was_interrupted: bool = False  # by Ctrl-C


def find_route(
    instance_or_costs: Instance | Floats,
    *,
    start: int | None = None,
    end: int | None = None,
    is_open: bool = False,
    seconds: float | None = None,
    seed: int = 0,
    initial: Tour | None = None,
) -> Route:
    """A short route through all the stops. Without `seconds`, the same call gives the same one.

    In a matrix, `costs[a, b]` is the leg from a to b, `inf` forbids it, and the diagonal is
    ignored. A closed tour begins at `start`, or at stop 0. An `end` makes the route open, unless
    it is the start too. `initial` is an order for the search to begin from.
    """
    given = instance_or_costs
    if not isinstance(given, Instance):
        given = Instance("costs", "EXPLICIT", np.asarray(given, dtype=np.float64))
    is_open = is_open if end is None else end != start
    finder = _Finder(given, start, end if is_open else None, is_open, initial)
    was_interrupted = False
    try:
        if len(given) < MOST_EXACT_STOPS:
            finder.solve_exactly()
        else:
            finder.search(seconds, seed)
    except KeyboardInterrupt:
        was_interrupted = True
    order, spent = finder.order(), time.monotonic() - finder.began
    return Route(order, spent, finder.is_feasible(), finder.is_proven, was_interrupted)


class _Finder:
    """Holds a closed tour at every moment. An open route is closed through one more stop, the hub,
    whose number follows the others'."""

    def __init__(
        self,
        instance: Instance,
        start: int | None,
        end: int | None,
        is_open: bool,
        initial: Tour | None,
    ) -> None:
        self.began, self.is_proven = time.monotonic(), False
        self._instance, self._start, self._end, self._is_open = instance, start, end, is_open
        self._has_initial = initial is not None
        tour = np.arange(len(instance)) if initial is None else np.asarray(initial)
        if is_open:
            tour = np.append(np.roll(tour, -int(np.argmax(tour == (start or 0)))), len(tour))
        self._tour = self._with_its_ends(tour)

    def order(self) -> Tour:
        first = len(self._instance) if self._is_open else self._start or 0
        order = np.roll(self._tour, -int(np.argmax(self._tour == first)))[int(self._is_open) :]
        # Only a search on two-way costs can have turned the route round.
        is_turned = self._start not in (None, order[0]) or self._end not in (None, order[-1])
        return order[::-1] if is_turned else order

    def is_feasible(self) -> bool:
        order = self.order()
        if self._instance.has_coordinates or len(order) == 1:
            return True
        legs = self._instance.data[order, np.roll(order, -1)]
        return bool(np.isfinite(legs[:-1] if self._is_open else legs).all())

    def solve_exactly(self) -> None:
        costs = self._closed_costs()
        self.began = time.monotonic()
        if (tour := exact_tour(costs)) is not None:
            self._tour = tour
        self.is_proven = True

    def search(self, seconds: float | None, seed: int) -> None:
        compile_search()
        self.began, size = time.monotonic(), len(self._instance)
        if seconds is None:
            kicks, deadline = min(KICKS_PER_STOP * size, MOST_KICKS), math.inf
        else:  # a small instance is long solved before its time is up
            kicks, deadline = 10 * size**2, self.began + seconds
        if self._instance.has_coordinates:
            self._search_two_way(self._instance, Effort(kicks, deadline), seed)
            return

        costs = np.array(self._instance.data, dtype=np.float64)
        np.fill_diagonal(costs, 0)
        if np.isinf(costs).any():
            if forbidden.is_plainly_impossible(self._closed_costs()):
                self.is_proven = True
                return
            # A look first, so that CP-SAT has time left if the search finds no way.
            glance = math.inf if seconds is None else self.began + seconds / 4
            self._search_matrix(costs, Effort(min(5 * size, MOST_KICKS), glance), seed)
            if not self.is_feasible():
                tour, self.is_proven = forbidden.any_allowed_tour(self._closed_costs(), deadline)
                if self.is_proven:
                    return
                self._tour = self._tour if tour is None else tour
            self._has_initial = True
        self._search_matrix(costs, Effort(kicks, deadline), seed)

    def _search_matrix(self, costs: Floats, effort: Effort, seed: int) -> None:
        if np.array_equal(costs, costs.T):
            self._search_two_way(
                Instance("costs", "EXPLICIT", forbidden.priced(costs)), effort, seed
            )
            return
        costs = forbidden.priced(costs)
        if self._is_open:
            costs = self._with_hub(costs, (len(costs) + 1) * (np.ptp(costs) or 1))
        first = one_way.as_cities(self._tour) if self._has_initial else None
        search = TourSearch(one_way.one_way_space(costs), first, seed)
        try:
            search.run(effort)
        finally:
            self._tour = self._with_its_ends(one_way.as_stops(search.best))

    def _search_two_way(self, instance: Instance, effort: Effort, seed: int) -> None:
        instance, stops = in_spatial_order(instance)
        stops = np.append(stops, len(stops))
        space, cities = build_space(instance), stops.argsort()
        if self._is_open:
            ends = [cities[stop] for stop in (self._start, self._end) if stop is not None]
            space = with_hub(space, ends)
        search = TourSearch(space, cities[self._tour] if self._has_initial else None, seed)
        try:
            search.run(effort)
        finally:
            self._tour = stops[search.best]

    def _closed_costs(self) -> Floats:
        instance = self._instance
        costs = distance_matrix(instance) if instance.has_coordinates else instance.data
        return self._with_hub(costs, np.inf) if self._is_open else costs

    def _with_hub(self, costs: Floats, wrong_end: float) -> Floats:
        hub, costs = len(costs), np.pad(costs.astype(np.float64), (0, 1))
        for stop, legs in ((self._start, costs[hub, :hub]), (self._end, costs[:hub, hub])):
            if stop is not None:
                legs[:] = wrong_end
                legs[stop] = 0
        return costs

    def _with_its_ends(self, tour: Tour) -> Tour:
        """Moves the start and the end beside the hub, if they are not there yet."""
        if not self._is_open:
            return tour
        hub = len(self._instance)
        head = [stop for stop in (self._end, hub, self._start) if stop is not None]
        tour = np.roll(tour, -int(np.argmax(tour == hub)))
        return np.concatenate([head, tour[~np.isin(tour, head)]])


def exact_tour(costs: Floats) -> Tour | None:
    """Finds the best tour from stop 0 by dynamic programming (Bellman, 1962; Held and Karp, 1962).

    It is None if every tour has an infinite leg.
    """
    others = len(costs) - 1
    if others == 0:
        return np.zeros(1, dtype=np.int64)
    # least[set, last]: from stop 0 through a set of the others, of which `last` comes last.
    sets, bits = np.arange(2**others), 1 << np.arange(others)
    sizes = ((sets[:, None] & bits) > 0).sum(axis=1)
    least = np.full((len(sets), others), np.inf)
    least[bits, np.arange(others)] = costs[0, 1:]
    for size in range(2, others + 1):
        layer = sets[sizes == size]
        for last, bit in enumerate(bits):
            holding = layer[layer & bit > 0]
            least[holding, last] = (least[holding ^ bit] + costs[1:, last + 1]).min(axis=1)

    backwards, left = [0], sets[-1]
    while left:
        totals = least[left] + costs[1:, backwards[-1]]
        if totals.min() == np.inf:
            return None
        backwards.append(int(totals.argmin()) + 1)
        left ^= bits[totals.argmin()]
    return np.array([0, *backwards[:0:-1]])
