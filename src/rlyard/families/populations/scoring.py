"""Records a method's gains: of each species in each test world, and of each bee."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlyard.contract import Scoring
from rlyard.families.populations.bees import Ints, fly
from rlyard.families.populations.generate import load
from rlyard.families.populations.life.trials import Entrant, trial
from rlyard.families.populations.life.world import SPECIES
from rlyard.scoring import Stopwatch


def score_species(job: Scoring, species: str, entrant: Entrant, untrained: bool = False) -> None:
    data = load(job.data["generated"])
    with Stopwatch() as clock:
        scores = {
            str(world): {"gain": trial(data, SPECIES[species], entrant, world)}
            for world in job.progress(range(data.worlds), species)
        }
    job.record(species, scores, cpu_seconds=clock.seconds, untrained=untrained)


def score_bees(
    job: Scoring, values: NDArray[Any], seconds: float = 0, untrained: bool = False
) -> Ints:
    """`values` is [ticks or 1, tables, states, actions], and bees take the tables in turn."""
    bees = load(job.data["generated"]).bees
    with Stopwatch() as clock:
        earned, states = fly(
            values[:, np.arange(bees) % values.shape[1]], np.random.default_rng(job.seed)
        )
    scores = {str(bee): {"gain": float(pay)} for bee, pay in enumerate(earned)}
    job.record("bees", scores, cpu_seconds=seconds + clock.seconds, untrained=untrained)
    return states
