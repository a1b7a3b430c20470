"""Q-learning for each bee, or on one table that the hive shares."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rlyard.contract import AgentSettings, Declined, InputError, Scoring, Training, Weights
from rlyard.families.populations import bees
from rlyard.families.populations.generate import load
from rlyard.families.populations.trials import Policy, Solver, curve_points
from rlyard.learn.schedule import validation_steps


class Settings(AgentSettings):
    flights: int = Field(ge=0)
    """Training flights for each bee."""
    shared: bool = False
    """Whether the bees learn one table together."""
    epsilon: float = Field(0.3, ge=0, le=1)
    """The chance of a random move."""
    learning_rate: float = Field(1.0, gt=0, le=1)
    """How far a value moves towards its target."""
    discount: float = Field(0.95, ge=0, lt=1)
    """The weight of a reward one step later."""
    validations: int = Field(20, ge=1)
    """Points on the learning curve."""


def train(settings: Settings, job: Training) -> Weights:
    data, rng = load(job.data["generated"]), np.random.default_rng(job.seed)
    following, pay = bees.meadow()
    count = data.bees
    tables = np.zeros(count, int) if settings.shared else np.arange(count)
    values = np.zeros((tables.max() + 1, *pay.shape))
    if job.initial_weights:
        if np.shape(job.initial_weights.get("values", 0)) != values.shape:
            raise InputError("init_from: these weights are not the tables of such a hive")
        values += job.initial_weights["values"]
    marks = validation_steps(settings.flights, settings.validations)
    for flight in job.resumable(settings.flights + 1, [values, rng]):
        states = np.full(count, bees.START)
        for _ in range(bees.TICKS if flight else 0):
            options = values[tables, states]
            heeds = rng.random((count, 1)) >= settings.epsilon
            is_best = heeds & (options == options.max(1, keepdims=True))
            actions = (is_best + rng.random(options.shape)).argmax(1)
            pairs, reached = (tables, states, actions), following[states, actions]
            targets = pay[states, actions] + settings.discount * values[tables, reached].max(1)
            values[pairs] += settings.learning_rate * (targets - values[pairs])
            states = reached
        if flight in marks:
            job.record(flight * bees.TICKS, **curve_points(_hive(values, 0), data, job.name))
    return {"values": values}


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> Solver:
    _, pay = bees.meadow()
    return _hive(np.zeros((1, *pay.shape)) if weights is None else weights["values"], job.seed)


def _hive(values: NDArray[np.float64], seed: int) -> Solver:
    def policy_for(task: str) -> Policy:
        if task != "bees":
            raise Declined
        return bees.greedy(values[None], seed)

    return policy_for
