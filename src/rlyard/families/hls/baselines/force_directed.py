"""Force-directed scheduling, on the small graphs that have a deadline."""

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.hls.problem.design import Problem
from rlyard.families.hls.scoring import has_deadline, score_baseline
from rlyard.families.hls.search.force_directed import force_directed
from rlyard.families.hls.settings import LARGEST_SMALL_GRAPH

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def evaluate(settings: Settings, job: Scoring) -> None:
    def takes(problem: Problem) -> bool:
        return has_deadline(problem) and len(problem.design) <= LARGEST_SMALL_GRAPH

    score_baseline(force_directed, job, takes)
