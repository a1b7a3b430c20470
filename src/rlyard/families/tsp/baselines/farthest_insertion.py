"""Farthest insertion (Rosenkrantz, Stearns and Lewis, 1977): take the city farthest from the tour,
and put it where it adds least."""

import numpy as np
from numba import njit

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.tsp.problem.instance import Floats, Instance, Tour
from rlyard.families.tsp.problem.view import Solver, one_by_one
from rlyard.families.tsp.search.space import distance_matrix

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    return one_by_one(farthest_insertion)


def farthest_insertion(instance: Instance) -> Tour:
    distances = distance_matrix(instance)
    first = int(distances.max(axis=1).argmax())  # an end of the longest edge
    return _insert_all(distances, first, distances[first].copy())


@njit(cache=True)
def _insert_all(distances: Floats, first: int, away: Floats) -> Tour:
    """`away` is each city's distance from the tour, and -inf once it is on it."""
    tour = np.full(len(distances), first)
    away[first] = -np.inf
    for size in range(1, len(tour)):
        city, least, after = away.argmax(), np.inf, 0
        for position in range(size):
            a, b = tour[position], tour[(position + 1) % size]
            added = distances[city, a] + distances[city, b] - distances[a, b]
            if added < least:
                least, after = added, position
        for position in range(size, after + 1, -1):
            tour[position] = tour[position - 1]
        tour[after + 1] = city
        for other in range(len(tour)):
            away[other] = min(away[other], distances[city, other])
        away[city] = -np.inf
    return tour
