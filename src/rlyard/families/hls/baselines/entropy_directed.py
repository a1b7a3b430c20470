"""Entropy-directed scheduling, on the graphs that have a deadline."""

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.hls.scoring import has_deadline, score_baseline
from rlyard.families.hls.search.entropy_directed import entropy_directed

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def evaluate(settings: Settings, job: Scoring) -> None:
    score_baseline(entropy_directed, job, has_deadline)
