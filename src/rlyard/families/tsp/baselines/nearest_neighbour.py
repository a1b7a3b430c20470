"""Nearest neighbour: from city 0, always go on to the nearest city not yet visited."""

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.tsp.problem.view import Solver, one_by_one
from rlyard.families.tsp.search.space import nearest_neighbour_tour

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    return one_by_one(nearest_neighbour_tour)
