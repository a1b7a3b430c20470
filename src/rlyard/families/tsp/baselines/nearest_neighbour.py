"""Nearest neighbour: from city 0, always go on to the nearest city not yet visited."""

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.tsp.scoring import score_baseline
from rlyard.families.tsp.search.space import nearest_neighbour_tour

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def evaluate(settings: Settings, job: Scoring) -> None:
    score_baseline(job, nearest_neighbour_tour)
