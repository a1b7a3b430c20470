"""Policy residual representation (Zhou et al., 2019), trained in phases with PPO. With one phase
it is plain training from scratch."""

import math
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from rlyard import contract
from rlyard.contract import AgentSettings, Training, Weights
from rlyard.families.transfer import Keys
from rlyard.families.transfer.generate import load
from rlyard.families.transfer.policy import Mixture, Residual, Scaled
from rlyard.families.transfer.practice import Trainer
from rlyard.families.transfer.rooms import Rooms
from rlyard.families.transfer.scoring import walk
from rlyard.learn.networks import load_into, seeded, weights_of
from rlyard.learn.ppo import PpoSettings

STEPS_A_ROUND = 20_000  # between chances to checkpoint
VALIDATION_STEPS = 300  # an episode that takes longer counts as a failure


class Phase(contract.Settings):
    trains: Literal["shared", "module", "mixing"]
    """The part that learns: the shared network, a new module, or the mixing weights."""
    rooms: list[Keys] = Field(min_length=1)
    """The rooms that it trains in, each named by its number of keys."""
    steps: int = Field(ge=0)
    """Steps in each of those rooms."""


class Settings(AgentSettings):
    phases: list[Phase] = Field(min_length=1)
    """The phases of training, in order."""
    hidden: list[PositiveInt] = Field([64, 64])
    """The widths of each network's layers."""
    lanes: int = Field(128, ge=2, le=65_536)
    """Episodes that run side by side in a room."""
    horizon: int = Field(32, ge=1)
    """Steps of each episode between updates."""
    epochs: int = Field(2, ge=1)
    """Passes over those steps."""
    minibatches: int = Field(4, ge=1)
    """Updates in a pass."""
    discount: float = Field(0.98, ge=0, le=1)
    """The weight of a reward one step later."""
    gae_lambda: float = Field(0.9, ge=0, le=1)
    """1 judges a move by the real rewards that follow, and 0 by the next predicted value."""
    learning_rate: float = Field(0.0015, gt=0)
    """Adam's step size."""
    temperature: float = Field(0.03, ge=0)
    """The penalty for departing from a random walk, per nat. It keeps the agent exploring."""
    validate_every: int = Field(100_000, ge=1)
    """Steps between points on the learning curve; they come at most every 20,000."""

    def ppo(self) -> PpoSettings:
        return PpoSettings(
            **self.model_dump(include=set(PpoSettings.model_fields)), schedule="constant"
        )


def train(settings: Settings, job: Training) -> Weights:
    start, validation = job.initial_weights, load(job.data["generated"])
    born = start["uses"].shape[1] if start else 1
    with seeded(job.seed):
        policy = Residual(
            settings.hidden, born + sum(p.trains == "module" for p in settings.phases)
        )
        critics = [Scaled(settings.hidden, 1).to(job.device) for _ in settings.phases]
    if start:
        load_into(policy, _widened(start, weights_of(policy)))
    policy.to(job.device)
    spent = dict.fromkeys(validation, 0)

    def validate(room: int, steps: int) -> None:
        rooms = Rooms(validation[room].keys)
        walk(rooms, Mixture(policy, room).sampler(np.random.default_rng(0)), VALIDATION_STEPS)
        efficiency = rooms.reached * validation[room].shortest / rooms.ages
        job.record(spent[room] + steps, **{f"keys_{room}/efficiency": efficiency.mean()})

    for number, (phase, critic) in enumerate(zip(settings.phases, critics, strict=True)):
        born += phase.trains == "module"
        if phase.trains != "shared":
            policy.uses[[room - 1 for room in phase.rooms], :born] = 1
        learning = {"shared": [0], "module": [born - 1], "mixing": []}[phase.trains]
        trainer = Trainer(
            policy,
            critic,
            [policy.networks[k] for k in learning],
            phase.rooms,
            settings.lanes,
            settings.ppo(),
            settings.temperature,
            np.random.default_rng([job.seed, number]),
        )
        for room in phase.rooms:
            validate(room, 0)
        for k in job.resumable(math.ceil(phase.steps / STEPS_A_ROUND), trainer, phase.trains):
            before, goal = k * STEPS_A_ROUND, min((k + 1) * STEPS_A_ROUND, phase.steps)
            while trainer.steps < goal * len(phase.rooms):
                for rooms in trainer.rooms:
                    trainer.improve(rooms)
            is_due = goal // settings.validate_every > before // settings.validate_every
            for room in phase.rooms if is_due or goal == phase.steps else ():
                validate(room, goal)
        for room in phase.rooms:
            spent[room] += phase.steps
    known = {room for phase in settings.phases for room in phase.rooms}
    return weights_of(policy) | {
        "rooms": np.array(sorted(known.union(start["rooms"] if start else ())))
    }


def _widened(start: Weights, fresh: Weights) -> Weights:
    """`start`, with room for the modules that this run adds."""
    for name in ("mixing", "uses"):
        fresh[name][:, : start[name].shape[1]] = start[name]
    return fresh | start | {name: fresh[name] for name in ("mixing", "uses")}
