"""Nearest neighbour from several cities. The shortest of those tours counts."""

import numpy as np
from pydantic import Field

from rlyard import tsp
from rlyard.contract import MethodSettings, Scoring

DETERMINISTIC = True  # so one seed is enough


class Settings(MethodSettings):
    starts: int = Field(10, ge=1)
    """Cities to start from."""


def solver(settings: Settings, job: Scoring) -> tsp.Solver:
    return lambda problems: [best_tour(problem, settings.starts) for problem in problems]


def best_tour(problem: tsp.Problem, starts: int) -> list[int]:
    tours = []
    for start in range(min(starts, problem.size)):
        tour, distances = [start], problem.distances()
        while len(tour) < problem.size:
            distances[:, tour[-1]] = np.inf  # never to return there
            tour.append(int(distances[tour[-1]].argmin()))
        tours.append(tour)
    return min(tours, key=lambda tour: tsp.cost(problem, tour))
