"""List scheduling by latest start, once or in both directions of time."""

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.hls.problem.view import Solver, as_solver
from rlyard.families.hls.search.lists import plain_list, two_way_list

DETERMINISTIC = True


class Settings(MethodSettings):
    two_way: bool = False
    """Whether to schedule the reversed graph too, and tighten both schedules."""


def solver(settings: Settings, job: Scoring) -> Solver:
    return as_solver(two_way_list if settings.two_way else plain_list)
