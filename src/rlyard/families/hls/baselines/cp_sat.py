"""CP-SAT, started from the two-way list schedule."""

from pydantic import Field

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.hls.scoring import score_baseline
from rlyard.families.hls.search.exact import solve_exactly
from rlyard.families.hls.search.lists import two_way_list

DETERMINISTIC = True


class Settings(MethodSettings):
    work: float = Field(0.1, gt=0)


def evaluate(settings: Settings, job: Scoring) -> None:
    score_baseline(
        lambda problem: solve_exactly(problem, two_way_list(problem), settings.work)[0], job
    )
