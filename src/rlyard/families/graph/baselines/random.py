"""Edges that are drawn at random."""

import numpy as np

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.graph.victims import Array, Solver, Victims


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    def choose(victims: Victims) -> list[Array]:
        rng = np.random.default_rng(job.seed)  # afresh, so that no case depends on those before
        return [rng.choice(victims.pairs, edges, replace=False) for edges in victims.budget]

    return choose
