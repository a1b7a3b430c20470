"""A hand-written priority rule for list scheduling: the longest remaining path goes first, with a
bonus for an operation whose result the most heavily loaded class of unit is waiting for.

Copy this file to baselines/hls/, and add under hls.baselines in params.yaml:

    feed_the_bottleneck: {kind: feed_the_bottleneck}
"""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rlyard import hls
from rlyard.contract import MethodSettings, Scoring

DETERMINISTIC = True


class Settings(MethodSettings):
    bonus: float = Field(0.5, ge=0)
    """In cycles, for each consumer in that class."""


def solver(settings: Settings, job: Scoring) -> hls.Solver:
    def solve(problem: hls.Problem) -> NDArray[np.int64]:
        work = np.bincount(problem.class_of, problem.busy)
        loads = work * problem.areas if problem.units is None else work / problem.units
        sources, targets = problem.edges.T
        feeders = sources[problem.class_of[targets] == loads.argmax()]
        fed = np.bincount(feeders, minlength=problem.size)
        return hls.list_schedule(problem, problem.tails + settings.bonus * fed)

    return solve
