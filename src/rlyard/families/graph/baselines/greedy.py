"""Tries every edge on the classifier, and adds the worst for it, until the budget ends."""

import numpy as np

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.graph.victims import Array, Solver, Victims, in_batches

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    return lambda victims: [choose(victims.take([k])) for k in range(len(victims.labels))]


def choose(victim: Victims) -> list[int]:
    """Among edges that cost the same accuracy, the one that leaves most nodes near falling."""

    def safety(edges: Array) -> Array:
        margins = victim.linked(edges).margins()
        nearness = (victim.tested * np.tanh(margins.clip(0))).mean(1)
        return (victim.tested & (margins > 0)).sum(1) + nearness

    chosen: list[int] = []
    for _ in range(victim.budget[0]):
        options = np.array([[*chosen, edge] for edge in range(victim.pairs) if edge not in chosen])
        chosen = options[in_batches(safety, options, victim).argmin()].tolist()
    return chosen
