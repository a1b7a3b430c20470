"""Cheapest insertion (Rosenkrantz, Stearns and Lewis, 1977): grow the tour by the city, and at the
place, that add least.

Copy this file to baselines/tsp/, and add under tsp.baselines in params.yaml:

    cheapest_insertion: {kind: cheapest_insertion}
"""

import numpy as np

from rlyard import tsp
from rlyard.contract import MethodSettings, Scoring

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> tsp.Solver:
    return lambda problems: [cheapest_insertion(problem) for problem in problems]


def cheapest_insertion(problem: tsp.Problem) -> list[int]:
    distances, tour, left = problem.distances(), [0], list(range(1, problem.size))
    while left:
        after = np.roll(tour, -1)
        detours = distances[tour][:, left] + distances[after][:, left]
        added = detours - distances[tour, after][:, None]
        edge, city = divmod(int(added.argmin()), len(left))
        tour.insert(edge + 1, left.pop(city))
    return tour
