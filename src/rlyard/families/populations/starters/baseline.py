"""Creatures that go straight ahead, and stop while they touch food."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rlyard import populations
from rlyard.contract import MethodSettings, Scoring

DETERMINISTIC = True  # it draws no random numbers, so one run is enough
FOOD = {"herbivores": 1, "predators": 2}  # the sense of green, and of blue, at the body


class Settings(MethodSettings):
    speed: float = Field(4.0, ge=0)
    """Its speed while it searches."""


def solver(settings: Settings, job: Scoring) -> populations.Solver:
    def policy_for(task: str) -> populations.Policy:
        if task not in FOOD:
            raise populations.Declined

        def steer(members: NDArray[np.int64], senses: NDArray[np.float64]) -> NDArray[np.float64]:
            speeds = np.where(senses[:, FOOD[task]] == 1, 0, settings.speed)
            return np.stack([np.zeros(len(members)), speeds], 1)

        return steer

    return policy_for
