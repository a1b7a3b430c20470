"""CMA-ES with restarts. pycma runs one episode at a time, on the CPU."""

from pydantic import Field

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.problem.protocol import InBounds, PackagedSolver, Problem, Search, Solver
from rlyard.families.bbo.search.cma_es import CmaSettings, RestartingCma


class Settings(MethodSettings, CmaSettings):
    most_seeds: int | None = Field(1, ge=1)
    """It runs for no more of the seeds than this; null runs them all."""
    most_runs: int | None = Field(1, ge=1)
    """It makes no more of evaluation.runs than this; null makes them all."""


def solver(settings: Settings, job: Scoring) -> Solver:
    def start(problem: Problem) -> Search:
        return InBounds(RestartingCma(settings, problem.dimension, problem.generator), problem)

    return PackagedSolver(start, most_runs=settings.most_runs)
