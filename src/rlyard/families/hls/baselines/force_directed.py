"""Force-directed scheduling, on the small graphs that have a deadline."""

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.hls.problem.design import Goal
from rlyard.families.hls.problem.view import Solver, as_solver, has_deadline
from rlyard.families.hls.search.force_directed import force_directed
from rlyard.families.hls.settings import LARGEST_SMALL_GRAPH

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    def takes(problem: Goal) -> bool:
        return has_deadline(problem) and len(problem.design) <= LARGEST_SMALL_GRAPH

    return as_solver(force_directed, takes)
