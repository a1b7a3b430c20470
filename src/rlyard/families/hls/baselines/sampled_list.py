"""Many noisy passes of two-way list scheduling, each afresh or each from the best so far."""

import numpy as np
from pydantic import Field

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.hls.scoring import score_baseline
from rlyard.families.hls.search.lists import iterated_list, sampled_list


class Settings(MethodSettings):
    passes: int = Field(100, ge=1)
    iterated: bool = False


def evaluate(settings: Settings, job: Scoring) -> None:
    search, rng = (
        iterated_list if settings.iterated else sampled_list,
        np.random.default_rng(job.seed),
    )
    score_baseline(lambda problem: search(problem, settings.passes, rng), job)
