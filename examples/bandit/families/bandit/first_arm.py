"""A baseline: always pull the first arm."""

import numpy as np

from rlyard.contract import MethodSettings, Scoring

from .evaluate import score

DETERMINISTIC = True  # so one run is enough, whatever the seeds


class Settings(MethodSettings):
    pass


def evaluate(settings: Settings, job: Scoring) -> None:
    score(job, np.array([1, 0, 0, 0]))
