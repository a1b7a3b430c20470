"""Many noisy passes of two-way list scheduling, each afresh or each from the best so far."""

import numpy as np
from pydantic import Field

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.hls.problem.view import Solver, as_solver
from rlyard.families.hls.search.lists import iterated_list, sampled_list


class Settings(MethodSettings):
    passes: int = Field(100, ge=1)
    """Noisy passes on each allocation of units."""
    iterated: bool = False
    """Whether most passes shake the best schedule so far, instead of starting afresh."""
    noise: float = Field(1.0, gt=0)
    """The scale of the noise on the priorities, in mean delays."""


def solver(settings: Settings, job: Scoring) -> Solver:
    search = iterated_list if settings.iterated else sampled_list
    rng = np.random.default_rng(job.seed)
    return as_solver(lambda problem: search(problem, settings.passes, rng, noise=settings.noise))
