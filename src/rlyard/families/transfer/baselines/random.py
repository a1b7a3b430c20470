"""A random walk."""

import numpy as np

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.transfer.rooms import Solver, random_walk


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    return lambda room: random_walk(np.random.default_rng([job.seed, 1]))
