"""Entropy-directed scheduling, on the graphs that have a deadline."""

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.hls.problem.view import Solver, as_solver, has_deadline
from rlyard.families.hls.search.entropy_directed import entropy_directed

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    return as_solver(entropy_directed, has_deadline)
