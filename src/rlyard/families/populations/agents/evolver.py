"""Evolution by survival, after Read's ALife. No reward is ever seen."""

import numpy as np
from pydantic import Field, field_validator

from rlyard.contract import AgentSettings, Declined, InputError, Scoring, Training, Weights
from rlyard.families.populations import WorldSettings
from rlyard.families.populations.generate import load
from rlyard.families.populations.life.controllers import (
    REFLEX,
    Controller,
    founders,
    load_controller,
    of_genomes,
)
from rlyard.families.populations.life.evolution import Evolution
from rlyard.families.populations.life.world import SPECIES
from rlyard.families.populations.trials import Policy, Solver, curve_points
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
    data, rng = load(job.data["generated"]), _generator(job.seed)
    controller = load_controller(settings.controller)
    first = _first_generation(data.world, controller, rng)
    start = job.initial_weights or first
    if any(np.shape(start.get(name, 0))[1:] != (controller.genes,) for name in SPECIES):
        raise InputError("init_from: these weights are not genomes of this controller")
    life = Evolution(data.world, controller, start, settings.mutation, rng)
    marks = validation_steps(settings.ticks, settings.validations)
    for tick in job.resumable(settings.ticks + 1, life):
        if tick:
            life.tick()
        if tick in marks:
            job.record(tick, **curve_points(_steered(controller, life.living()), data, job.name))
    return life.living()


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> Solver:
    controller = load_controller(settings.controller)
    if weights is None:
        world = load(job.data["generated"]).world
        weights = _first_generation(world, controller, _generator(job.seed))
    return _steered(controller, weights)


def _generator(seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, 0, 1])


def _first_generation(
    world: WorldSettings, controller: Controller, rng: np.random.Generator
) -> Weights:
    return {name: founders(getattr(world, name), controller.genes, rng) for name in SPECIES}


def _steered(controller: Controller, genomes: Weights) -> Solver:
    def policy_for(task: str) -> Policy:
        if task not in SPECIES:
            raise Declined
        return of_genomes(controller, genomes[task])

    return policy_for
