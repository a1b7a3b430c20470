"""Creatures and bees that move at random."""

import numpy as np

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.populations.bees import meadow
from rlyard.families.populations.life.physics import FLYING
from rlyard.families.populations.life.world import SPECIES
from rlyard.families.populations.scoring import score_bees, score_species


class Settings(MethodSettings):
    pass


def evaluate(settings: Settings, job: Scoring) -> None:
    rng = np.random.default_rng(job.seed)
    for name in SPECIES:
        score_species(
            job, name, lambda _: lambda rows, _: rng.uniform((-1, 0), (1, FLYING), (len(rows), 2))
        )
    score_bees(job, 0 * meadow()[1][None, None])
