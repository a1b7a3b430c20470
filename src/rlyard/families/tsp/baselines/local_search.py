"""Iterated local search from the nearest-neighbour tour."""

from pydantic import Field

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.tsp.problem.instance import Instance, Tour
from rlyard.families.tsp.scoring import score_baseline
from rlyard.families.tsp.search.iterated import local_search


class Settings(MethodSettings):
    kicks_per_city: float = Field(1, ge=0)


def evaluate(settings: Settings, job: Scoring) -> None:
    def solve(instance: Instance) -> Tour:
        return local_search(instance, kicks=settings.kicks_per_city * len(instance), seed=job.seed)

    score_baseline(job, solve)
