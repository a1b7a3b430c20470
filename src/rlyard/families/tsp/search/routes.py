"""Closed tours and open routes, on two-way or one-way costs, around forbidden legs."""

import math
import time
from dataclasses import dataclass

import numpy as np

from rlyard.families.tsp.problem.instance import Floats, Instance, Tour
from rlyard.families.tsp.search import small
from rlyard.families.tsp.search.iterated import compile_search, local_search
from rlyard.families.tsp.search.space import distance_matrix, nearest_neighbour_tour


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
    instance = given if isinstance(given, Instance) else Instance("costs", "EXPLICIT", given)
    is_open = is_open if end is None else end != start
    size, began = len(instance), time.monotonic()

    def closed() -> Floats:
        costs = distance_matrix(instance)
        if not is_open:
            return costs
        costs = np.pad(costs, (0, 1))
        if start is not None:
            costs[size, :size] = np.where(np.arange(size) == start, 0, np.inf)
        if end is not None:
            costs[:size, size] = np.where(np.arange(size) == end, 0, np.inf)
        return costs

    proven, interrupted = size < small.MOST_STOPS, False
    if proven:
        tour = small.best_tour(closed())
        if tour is None:
            return Route(np.arange(size), time.monotonic() - began, False, True)
    else:  # a placeholder: valid orders, not yet short ones
        tour = nearest_neighbour_tour(instance) if instance.has_coordinates else np.arange(size)
        data = instance.data
        if instance.has_coordinates or (np.isfinite(data).all() and (data == data.T).all()):
            try:
                compile_search()
                began = time.monotonic()
                kicks = min(20 * size, 20_000) if seconds is None else 10 * size**2
                deadline = began + (math.inf if seconds is None else seconds)
                tour = local_search(
                    instance, kicks=kicks, seed=seed, start=initial, deadline=deadline
                )
            except KeyboardInterrupt:
                interrupted = True
        if is_open:
            middle = [stop for stop in tour if stop not in (start, end)]
            tour = np.array([stop for stop in (size, start, *middle, end) if stop is not None])
    order = np.roll(tour, -tour.tolist().index(size if is_open else start or 0))[int(is_open) :]
    legs = len(order) - (is_open or size == 1)
    feasible = instance.has_coordinates or bool(
        np.isfinite(instance.data[order, np.roll(order, -1)][:legs]).all()
    )
    return Route(order, time.monotonic() - began, feasible, proven, interrupted)
