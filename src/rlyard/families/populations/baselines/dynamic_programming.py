"""The most that a bee can earn, by backward induction."""

import numpy as np

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.populations.bees import TICKS, meadow
from rlyard.families.populations.scoring import score_bees
from rlyard.scoring import Stopwatch

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def evaluate(settings: Settings, job: Scoring) -> None:
    following, pay = meadow()
    values = [pay]
    with Stopwatch() as clock:
        while len(values) < TICKS:
            values.append(pay + values[-1].max(1)[following])
    score_bees(job, np.array(values[::-1])[:, None], clock.seconds)
