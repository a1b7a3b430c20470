"""A random walk."""

import numpy as np

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.transfer.generate import load
from rlyard.families.transfer.scoring import at_random, score


class Settings(MethodSettings):
    pass


def evaluate(settings: Settings, job: Scoring) -> None:
    for episodes in load(job.data["generated"]).values():
        score(job, episodes, at_random(np.random.default_rng([job.seed, 1])))
