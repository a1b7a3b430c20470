"""A baseline: always pull the first arm."""

from rlyard.contract import MethodSettings, Scoring

from .scoring import Solver

DETERMINISTIC = True  # so one run is enough, whatever the seeds


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    return lambda: 0
