"""The policies of the packaged methods."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from rlyard.families.control.problem.envs.actions import random_actions
from rlyard.families.control.problem.episodes import Masks
from rlyard.families.control.problem.views import Policy


def legal_only(values: NDArray[Any], masks: Masks) -> NDArray[Any]:
    return values if masks is None else np.where(masks, values, -np.inf)


@dataclass(frozen=True)
class TablePolicy:
    """Greedy in a table of action values."""

    values: NDArray[Any]
    episodes_to_best_path: float | None = None

    def __call__(self, states: NDArray[Any], masks: Masks) -> Any:
        return legal_only(self.values[states], masks).argmax(1)


@dataclass(frozen=True)
class Chances:
    """For a task with a model: [states, actions], or such a table for each step."""

    table: NDArray[Any]


@dataclass(frozen=True)
class StateRule:
    """Reads the environment itself, which may hold more than an observation shows."""

    rule: Callable[[Any], Any]


def with_noise(policy: Policy, epsilon: float, space: spaces.Space[Any], seed: int) -> Policy:
    """Takes a random legal action with the chance `epsilon`."""
    rng = np.random.default_rng(seed)

    def shaken(observations: NDArray[Any], masks: Masks) -> Any:
        random = random_actions(space, len(observations), masks, rng)
        strays = rng.random((len(random), *[1] * (random.ndim - 1))) < epsilon
        return np.where(strays, random, policy(observations, masks))

    return shaken if epsilon else policy
