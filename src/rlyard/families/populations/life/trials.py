"""Tests one species in fresh worlds, beside founders of the other. Nothing is born in a trial."""

from collections.abc import Callable

import numpy as np

from rlyard.families.populations import DataSettings
from rlyard.families.populations.life.controllers import Controller, Reflex, founders
from rlyard.families.populations.life.physics import GAIN, Floats
from rlyard.families.populations.life.world import SPECIES, Steering, World

Entrant = Callable[[World], Steering]


def of_genomes(controller: Controller, genomes: Floats) -> Entrant:
    return lambda _: lambda rows, senses: controller.act(genomes[rows % len(genomes)], senses)


def trial(data: DataSettings, kind: int, entrant: Entrant, number: int) -> float:
    """The mean change in energy of the species' creatures, up to their death or the end."""
    world = World(data.world, np.random.default_rng([data.seed, number]))
    others = of_genomes(Reflex(), founders(len(world.bodies), Reflex.genes, world.rng))
    steering = {k: (entrant if k == kind else others)(world) for k in SPECIES.values()}
    rows, gains = world.rows_of(kind), np.zeros(len(world.bodies))
    for _ in range(data.ticks):
        living = world.rows_of(kind)
        world.bodies[:, GAIN] = 0
        world.tick(steering)
        gains[living] += world.bodies[living, GAIN]
    return float(gains[rows].mean())
