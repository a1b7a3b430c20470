"""A hand-written reflex: turn to food, away from rocks and hunters, and slow down to eat."""

from functools import partial

import numpy as np
from pydantic import Field

from rlyard.contract import Declined, MethodSettings, Scoring
from rlyard.families.populations.life.physics import Floats
from rlyard.families.populations.trials import Policy, Solver

DETERMINISTIC = True
# Of red, green and blue. A rock is grey, and has to be told from the food.
APPEAL = {"herbivores": (-1.5, 1, 0), "predators": (0, 0, 1)}
FOOD = {"herbivores": 1, "predators": 2}


class Settings(MethodSettings):
    turn: float = Field(0.4, ge=0)
    """How fast it turns towards food, in radians a time step."""
    speed: float = Field(4.0, ge=0)
    """Its speed while it searches."""
    feeding_speed: float = Field(1.0, ge=0)
    """Its speed while it touches food."""


def solver(settings: Settings, job: Scoring) -> Solver:
    def policy_for(task: str) -> Policy:
        if task not in APPEAL:
            raise Declined
        return partial(steer, settings, task)

    return policy_for


def steer(settings: Settings, species: str, rows: object, senses: Floats) -> Floats:
    organs = senses[:, :9].reshape(-1, 3, 3)
    appeal = (organs == 1) @ APPEAL[species] - (organs == 0.5).any(2)
    speed = np.where(organs[:, 0, FOOD[species]] == 1, settings.feeding_speed, settings.speed)
    return np.stack([settings.turn * np.sign(appeal[:, 2] - appeal[:, 1]), speed], 1)
