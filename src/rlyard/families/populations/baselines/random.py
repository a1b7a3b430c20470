"""Creatures and bees that move at random."""

import numpy as np

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.populations.bees import ACTIONS
from rlyard.families.populations.life.physics import FLYING
from rlyard.families.populations.trials import Policy, Solver


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    creatures_rng, bees_rng = np.random.default_rng(job.seed), np.random.default_rng(job.seed)

    def policy_for(task: str) -> Policy:
        if task == "bees":
            return lambda bees, _: bees_rng.random((len(bees), len(ACTIONS))).argmax(1)
        return lambda rows, _: creatures_rng.uniform((-1, 0), (1, FLYING), (len(rows), 2))

    return policy_for
