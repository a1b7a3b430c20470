"""Q-learning in one room, on a table of the agent's place, its keys, and where it sees its aim."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rlyard import transfer
from rlyard.contract import AgentSettings, Scoring, Training, Weights

Floats = NDArray[np.float64]
STATES = (37, 13, 4, 25)  # enough for the largest room
MOVES = 4


class Settings(AgentSettings):
    room: int = Field(1, ge=1, le=3)
    """The room that it learns, by its number of keys."""
    steps: int = Field(3000, ge=0)
    """Steps of each episode."""
    lanes: int = Field(128, ge=1)
    """Episodes that run side by side."""
    epsilon: float = Field(0.2, ge=0, le=1)
    """The chance of a random move."""
    discount: float = Field(0.9, ge=0, lt=1)
    """The weight of a reward one step later."""
    learning_rate: float = Field(0.2, gt=0, le=1)
    """How far a value moves towards its target."""


def train(settings: Settings, job: Training) -> Weights:
    rng = np.random.default_rng(job.seed)
    rooms = transfer.training_rooms(settings.room, settings.lanes, rng)
    values = job.initial_weights["values"].copy() if job.initial_weights else empty_table()
    job.record(0, **transfer.validate(walker(settings, values, job.seed), job))
    for step in job.resumable(settings.steps, [values, rooms, rng]):
        rooms.restart_ended(rng)
        states = states_of(rooms.observe())
        moves = choose(values[states], settings.epsilon, rng)
        rewards = rooms.step(moves)
        ahead = values[states_of(rooms.observe())].max(1) * ~rooms.reached
        errors = rewards + settings.discount * ahead - values[states, moves]
        values[states, moves] += settings.learning_rate * errors
        if (step + 1) % 500 == 0 or step + 1 == settings.steps:
            points = transfer.validate(walker(settings, values, job.seed), job)
            job.record((step + 1) * settings.lanes, **points)
    return {"values": values}


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> transfer.Solver:
    return walker(settings, empty_table() if weights is None else weights["values"], job.seed)


def walker(settings: Settings, values: Floats, seed: int) -> transfer.Solver:
    def policy_for(room: int) -> transfer.Policy:
        if room != settings.room:
            raise transfer.Declined
        rng = np.random.default_rng([seed, 1])
        return lambda seen: choose(values[states_of(seen)], settings.epsilon, rng)

    return policy_for


def empty_table() -> Floats:
    return np.zeros((np.prod(STATES), MOVES))


def states_of(seen: NDArray[np.float32]) -> NDArray[np.int64]:
    is_aim = seen[:, 4:] == 1
    aim = is_aim.any(1) * (1 + is_aim.argmax(1))  # 0 if it is out of sight
    return np.ravel_multi_index((*seen[:, :3].astype(int).T, aim), STATES)


def choose(values: Floats, epsilon: float, rng: np.random.Generator) -> NDArray[np.int64]:
    """Any of the best moves, or by chance any move."""
    heeds = rng.random((len(values), 1)) >= epsilon
    is_best = heeds & (values == values.max(1, keepdims=True))
    return (is_best + rng.random(values.shape)).argmax(1)
