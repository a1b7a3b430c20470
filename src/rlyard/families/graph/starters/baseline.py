"""The most harmful of several random sets of edges."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rlyard import graph
from rlyard.contract import MethodSettings, Scoring


class Settings(MethodSettings):
    tries: int = Field(20, ge=1)
    """Sets of edges for each graph."""


def solver(settings: Settings, job: Scoring) -> graph.Solver:
    rng = np.random.default_rng(job.seed)

    def attack(victim: graph.Victims) -> NDArray[np.int64]:
        sets = rng.random((settings.tries, victim.pairs)).argsort()[:, : victim.budget[0]]
        return sets[victim.linked(sets).accuracy().argmin()]

    return lambda victims: [attack(victims.take([k])) for k in range(len(victims.labels))]
