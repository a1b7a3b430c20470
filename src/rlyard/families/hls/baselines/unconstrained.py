"""ASAP and ALAP. Both ignore the units, so beating them shows nothing."""

from typing import Literal

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.hls.problem.design import Problem, Timed
from rlyard.families.hls.problem.graph import Ints
from rlyard.families.hls.scoring import has_deadline, score_baseline

DETERMINISTIC = True


class Settings(MethodSettings):
    start: Literal["earliest", "latest"] = "earliest"


def evaluate(settings: Settings, job: Scoring) -> None:
    def solver(problem: Problem) -> Ints:
        assert isinstance(problem, Timed)
        return problem.design.earliest if settings.start == "earliest" else problem.latest

    score_baseline(solver, job, has_deadline)
