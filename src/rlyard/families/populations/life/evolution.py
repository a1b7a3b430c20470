"""A world whose creatures hand on their genomes. Nothing but survival selects them."""

import numpy as np

from rlyard.families.populations import WorldSettings
from rlyard.families.populations.life.controllers import Controller
from rlyard.families.populations.life.physics import ENERGY, Floats
from rlyard.families.populations.life.world import SPECIES, World


class Evolution:
    CHECKPOINTED = ("world", "genomes")

    def __init__(
        self,
        settings: WorldSettings,
        controller: Controller,
        first: dict[str, Floats],
        mutation: float,
        rng: np.random.Generator,
    ) -> None:
        self.world, self.controller, self.mutation = World(settings, rng), controller, mutation
        self.genomes = np.zeros((len(self.world.bodies), controller.genes))
        for name, kind in SPECIES.items():
            rows = self.world.rows_of(kind)
            self.genomes[rows] = first[name][np.arange(len(rows)) % len(first[name])]

    def tick(self) -> None:
        world, genomes = self.world, self.genomes
        before = {kind: world.rows_of(kind) for kind in SPECIES.values()}
        world.tick(dict.fromkeys(before, self._steer))
        births = world.divide()
        for kind, rows in before.items():  # a newcomer is a child of one of the last to live
            for child in world.replenish(kind):
                energies = world.bodies[rows, ENERGY].clip(1)
                births.append((int(world.rng.choice(rows, p=energies / energies.sum())), child))
        if births:  # at once, because a child may have the row of another's dead parent
            parents, children = np.transpose(births)
            genomes[children] = world.rng.normal(genomes[parents], self.mutation)

    def living(self) -> dict[str, Floats]:
        return {name: self.genomes[self.world.rows_of(kind)] for name, kind in SPECIES.items()}

    def _steer(self, rows: np.typing.NDArray[np.int64], senses: Floats) -> Floats:
        return self.controller.act(self.genomes[rows], senses)
