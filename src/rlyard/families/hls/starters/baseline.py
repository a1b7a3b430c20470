"""The best of several list schedules, each by the longest remaining path plus some noise."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rlyard import hls
from rlyard.contract import MethodSettings, Scoring


class Settings(MethodSettings):
    tries: int = Field(10, ge=1)
    """Schedules of each problem."""
    noise: float = Field(1.0, ge=0)
    """The deviation of the noise, in cycles."""


def solver(settings: Settings, job: Scoring) -> hls.Solver:
    rng = np.random.default_rng(job.seed)

    def solve(problem: hls.Problem) -> NDArray[np.int64]:
        noises = rng.normal(0, settings.noise, (settings.tries, problem.size))
        schedules = [hls.list_schedule(problem, problem.tails + noise) for noise in noises]
        return min(schedules, key=lambda starts: hls.cost(problem, starts))

    return solve
