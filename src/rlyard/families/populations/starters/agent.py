"""An evolution strategy for one reflex, linear in the senses, that all herbivores share."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rlyard import populations
from rlyard.contract import AgentSettings, Scoring, Training, Weights

Floats = NDArray[np.float64]
SPECIES = "herbivores"
SHAPE = (11, 2)  # from a constant and the 10 senses, to a turn and a speed


class Settings(AgentSettings):
    steps: int = Field(20, ge=0)
    """Updates of the weights."""
    trials: int = Field(6, ge=1)
    """Pairs of noisy weights a step, each in a world of its own."""
    ticks: int = Field(60, ge=1)
    """Time steps of a trial."""
    noise: float = Field(0.4, gt=0)
    """The deviation of that noise."""
    learning_rate: float = Field(0.6, gt=0)
    """The size of an update."""


def train(settings: Settings, job: Training) -> Weights:
    rng = np.random.default_rng(job.seed)
    weights = job.initial_weights["weights"].copy() if job.initial_weights else np.zeros(SHAPE)

    def gain(tried: Floats, world: int) -> float:
        return populations.training_gain(reflex(tried), SPECIES, job, world, settings.ticks)

    job.record(0, **populations.validate(reflex(weights), job))
    for step in job.resumable(settings.steps, [weights, rng]):
        gradient = np.zeros(SHAPE)
        for noise in rng.normal(0, settings.noise, (settings.trials, *SHAPE)):
            world = int(rng.integers(2**32))
            gradient += (gain(weights + noise, world) - gain(weights - noise, world)) * noise
        weights += settings.learning_rate * gradient / (np.linalg.norm(gradient) + 1e-9)
        if (step + 1) % 5 == 0 or step + 1 == settings.steps:
            ticks = (step + 1) * 2 * settings.trials * settings.ticks
            job.record(ticks, **populations.validate(reflex(weights), job))
    return {"weights": weights}


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> populations.Solver:
    return reflex(np.zeros(SHAPE) if weights is None else weights["weights"])


def reflex(weights: Floats) -> populations.Solver:
    def policy_for(task: str) -> populations.Policy:
        if task != SPECIES:
            raise populations.Declined
        return lambda members, senses: (weights[0] + senses @ weights[1:]) * (0.3, 2)

    return policy_for
