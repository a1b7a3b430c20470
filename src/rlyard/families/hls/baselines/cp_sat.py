"""CP-SAT, started from the two-way list schedule."""

from pydantic import Field

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.hls.problem.view import Solver, as_solver
from rlyard.families.hls.search.exact import solve_exactly
from rlyard.families.hls.search.lists import two_way_list

DETERMINISTIC = True


class Settings(MethodSettings):
    work: float = Field(0.1, gt=0)
    """CP-SAT's limit for a graph, in its deterministic seconds."""


def solver(settings: Settings, job: Scoring) -> Solver:
    return as_solver(
        lambda problem: solve_exactly(problem, two_way_list(problem), settings.work)[0]
    )
