"""Evolution by survival, after Read's ALife. No reward is ever seen."""

from statistics import fmean

import numpy as np
from pydantic import Field, field_validator

from rlyard.contract import AgentSettings, InputError, Training, Weights
from rlyard.families.populations.generate import load
from rlyard.families.populations.life.controllers import REFLEX, founders, load_controller
from rlyard.families.populations.life.evolution import Evolution
from rlyard.families.populations.life.trials import of_genomes, trial
from rlyard.families.populations.life.world import SPECIES
from rlyard.learn.schedule import validation_steps


class Settings(AgentSettings):
    controller: str = REFLEX
    """What steers a creature, as module:Class."""
    ticks: int = Field(ge=0)
    """Time steps of life in the training world."""
    mutation: float = Field(0.1, ge=0)
    """The spread of the noise in each of a child's genes."""
    validations: int = Field(5, ge=1)
    """Points on the learning curve."""

    @field_validator("controller")
    @classmethod
    def _can_steer(cls, name: str) -> str:
        load_controller(name)
        return name


def train(settings: Settings, job: Training) -> Weights:
    data, rng = load(job.data["generated"]), np.random.default_rng([job.seed, 0, 1])
    controller = load_controller(settings.controller)
    first = {name: founders(getattr(data.world, name), controller.genes, rng) for name in SPECIES}
    start = job.initial_weights or first
    if any(np.shape(start.get(name, 0))[1:] != (controller.genes,) for name in SPECIES):
        raise InputError("init_from: these weights are not genomes of this controller")
    life = Evolution(data.world, controller, start, settings.mutation, rng)
    marks = validation_steps(settings.ticks, settings.validations)
    for tick in job.resumable(settings.ticks + 1, life):
        if tick:
            life.tick()
        for name, genomes in life.living().items() if tick in marks else ():
            entrant = of_genomes(controller, genomes)
            gains = [trial(data, SPECIES[name], entrant, world) for world in range(data.worlds)]
            job.record(tick, **{f"{name}/gain": fmean(gains)})
    return life.living() | {f"first_{name}": genomes for name, genomes in first.items()}
