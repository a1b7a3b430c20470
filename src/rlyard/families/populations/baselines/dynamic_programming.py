"""The most that a bee can earn, by backward induction. It is given the meadow's rules."""

import numpy as np

from rlyard.contract import Declined, MethodSettings, Scoring
from rlyard.families.populations.bees import TICKS, greedy, meadow
from rlyard.families.populations.trials import Policy, Solver

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    following, pay = meadow()

    def plan(task: str) -> Policy:
        if task != "bees":
            raise Declined
        values = [pay]
        while len(values) < TICKS:
            values.append(pay + values[-1].max(1)[following])
        return greedy(np.array(values[::-1])[:, None], job.seed)

    return plan
