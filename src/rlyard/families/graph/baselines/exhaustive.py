"""Tries every set of edges that uses the whole budget, in the cases that have few enough."""

import math
from itertools import combinations

import numpy as np
from pydantic import Field

from rlyard.contract import Declined, MethodSettings, Scoring
from rlyard.families.graph.victims import Array, Solver, Victims, in_batches

DETERMINISTIC = True


class Settings(MethodSettings):
    most_sets: int = Field(50_000, ge=1, le=100_000_000)
    """It skips a case with more sets of edges than this."""


def solver(settings: Settings, job: Scoring) -> Solver:
    def choose(victims: Victims) -> Array:
        if math.comb(victims.pairs, victims.budget[0]) > settings.most_sets:
            raise Declined
        sets = np.array(list(combinations(range(victims.pairs), victims.budget[0])), int)
        graphs = job.progress(range(len(victims.labels)))
        return np.array([_worst(victims.take([k]), sets) for k in graphs])

    return choose


def _worst(victim: Victims, sets: Array) -> Array:
    return sets[in_batches(lambda edges: victim.linked(edges).accuracy(), sets, victim).argmin()]
