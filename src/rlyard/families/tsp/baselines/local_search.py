"""Iterated local search from the greedy tour. Above one kick for each city, it breeds tours too."""

from pydantic import Field

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.tsp.problem.instance import Instance, Tour
from rlyard.families.tsp.problem.view import Solver, one_by_one
from rlyard.families.tsp.search.iterated import local_search


class Settings(MethodSettings):
    kicks_per_city: float = Field(1, ge=0)
    """Random changes that the search repairs, for each city. More give shorter tours. Above 1, a
    part of that work goes into breeding several tours."""


def solver(settings: Settings, job: Scoring) -> Solver:
    def solve(instance: Instance) -> Tour:
        return local_search(instance, kicks=settings.kicks_per_city * len(instance), seed=job.seed)

    return one_by_one(solve)
