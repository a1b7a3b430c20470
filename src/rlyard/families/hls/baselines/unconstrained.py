"""ASAP and ALAP. Both ignore the units, so beating them shows nothing."""

from typing import Literal

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.hls.problem.design import Timed
from rlyard.families.hls.problem.graph import Ints
from rlyard.families.hls.problem.view import Solver, as_solver, has_deadline

DETERMINISTIC = True


class Settings(MethodSettings):
    start: Literal["earliest", "latest"] = "earliest"
    """Whether each operation starts as early, or as late, as it can."""


def solver(settings: Settings, job: Scoring) -> Solver:
    def solve(problem: Timed) -> Ints:
        return problem.design.earliest if settings.start == "earliest" else problem.latest

    return as_solver(solve, has_deadline)
