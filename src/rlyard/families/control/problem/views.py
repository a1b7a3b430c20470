"""What a solver is, and what it is shown. rlyard.control makes these names public."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, kw_only=True, eq=False)
class TaskView:
    """A task, as agents see it."""

    name: str
    """As params.yaml names it."""
    id: str
    """Gymnasium's id of its environment."""
    observation_space: Any
    """Discrete, or a Box: a vector of floats, or an image with its channels last. Stacked frames
    add a first axis."""
    action_space: Any
    """Discrete, a flat MultiDiscrete, or a flat Box. Choices count from 0."""
    max_steps: int
    """No episode is longer."""
    make_env: Callable[[], gym.Env[Any, Any]] = field(repr=False)
    """Makes a new Gymnasium environment with these spaces."""


Policy: TypeAlias = Callable[[NDArray[Any], NDArray[np.bool_] | None], Any]
"""From a batch of observations, and their action masks or None, to an action for each."""

Solver: TypeAlias = Callable[[TaskView], Policy | None]
"""From a task to its policy, or to None if the method does not take that task."""
