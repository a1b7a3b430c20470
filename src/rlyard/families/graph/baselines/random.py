"""Edges that are drawn at random."""

import numpy as np

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.graph.scoring import score


class Settings(MethodSettings):
    pass


def evaluate(settings: Settings, job: Scoring) -> None:
    rng = np.random.default_rng(job.seed)
    score(
        job, lambda v: np.array([rng.choice(v.pairs, edges, replace=False) for edges in v.budget])
    )
