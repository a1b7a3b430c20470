"""Growth, birth and death, with a ledger of all energy that enters or leaves."""

from collections.abc import Callable

import numpy as np

from rlyard.families.populations import WorldSettings
from rlyard.families.populations.life import physics
from rlyard.families.populations.life.physics import (
    ENERGY,
    FULL,
    GAIN,
    HEADING,
    HERBIVORE,
    KIND,
    NOTHING,
    PLANT,
    PREDATOR,
    ROCK,
    Floats,
    X,
    Y,
)

SPECIES = {"herbivores": HERBIVORE, "predators": PREDATOR}
STARVED, NEWCOMER, DIVIDES, CHILD, PARENT = 10.0, 0.3 * FULL, 1.4 * FULL, 0.2 * FULL, 1.05 * FULL
SEEDLING, RIPE, GROWTH = 20.0, 60.0, 0.1
ROOM = 4  # there are rows for this many times the first creatures
Steering = Callable[[np.typing.NDArray[np.int64], Floats], Floats]  # rows and senses -> actions


class World:
    CHECKPOINTED = ("bodies", "ledger", "rng")

    def __init__(self, settings: WorldSettings, rng: np.random.Generator) -> None:
        self.side, self.rng, self.ledger = settings.side, rng, np.zeros(4)
        self.fewest = {
            ROCK: settings.rocks,
            PLANT: settings.plants,
            HERBIVORE: settings.herbivores,
            PREDATOR: settings.predators,
        }
        rows = settings.rocks + settings.plants + ROOM * (settings.herbivores + settings.predators)
        self.bodies = np.zeros((rows, 6))
        for kind in self.fewest:
            self.replenish(kind)

    def rows_of(self, kind: int) -> np.typing.NDArray[np.int64]:
        return np.flatnonzero(self.bodies[:, KIND] == kind)

    def imbalance(self) -> float:
        grown, arrived, spent, wasted = self.ledger
        return float(self.bodies[:, ENERGY].sum() - (grown + arrived - spent - wasted))

    def tick(self, steering: dict[int, Steering]) -> None:
        bodies = self.bodies
        for kind, steer in steering.items():
            rows = self.rows_of(kind)
            if not len(rows):
                continue
            actions = np.asarray(steer(rows, physics.sense(bodies, rows, self.side)), float)
            if not np.isfinite(actions).all():
                raise FloatingPointError("a controller's action is NaN or infinite")
            physics.move(bodies, rows, actions, self.side, self.ledger)
        growing = (bodies[:, KIND] == PLANT) & (bodies[:, ENERGY] < RIPE)
        self._remove(np.flatnonzero(growing & (bodies[:, ENERGY] < 1)))
        growing &= bodies[:, KIND] == PLANT
        bodies[:, ENERGY] += GROWTH * growing
        self.ledger[physics.GROWN] += GROWTH * growing.sum()
        bodies[(bodies[:, KIND] >= HERBIVORE) & (bodies[:, ENERGY] < STARVED), KIND] = PLANT
        self.replenish(PLANT)

    def divide(self) -> list[tuple[int, int]]:
        """The rows of each parent and its child. A world full of creatures has no births."""
        bodies, births = self.bodies, []
        is_full = (bodies[:, ENERGY] > DIVIDES) & (bodies[:, KIND] >= HERBIVORE)
        for parent in np.flatnonzero(is_full).tolist():
            self.ledger[physics.WASTED] += bodies[parent, ENERGY] - PARENT
            bodies[parent, ENERGY] = PARENT
            for child in self._free_rows(1, [PLANT]).tolist():
                bodies[child] = bodies[parent]
                bodies[child, [ENERGY, GAIN, HEADING]] = CHILD, 0, self.rng.uniform(0, 2 * np.pi)
                self.ledger[physics.WASTED] -= CHILD
                births.append((parent, child))
        return births

    def replenish(self, kind: int) -> list[int]:
        """Newcomers keep a kind from falling below its first number. Returns their rows."""
        if (lacking := self.fewest[kind] - len(self.rows_of(kind))) <= 0:
            return []
        rows = self._free_rows(lacking, [PLANT, HERBIVORE, PREDATOR])
        energy = {ROCK: 0, PLANT: SEEDLING}.get(kind, NEWCOMER)
        self.bodies[rows, KIND], self.bodies[rows, ENERGY] = kind, energy
        highest = (self.side, self.side, 2 * np.pi)
        self.bodies[rows[:, None], [X, Y, HEADING]] = self.rng.uniform(0, highest, (len(rows), 3))
        self.ledger[physics.ARRIVED] += energy * len(rows)
        return rows.tolist()

    def _free_rows(self, count: int, giving_way: list[int]) -> np.typing.NDArray[np.int64]:
        """If there are too few, the weakest bodies beyond their kind's first number die."""
        for kind in giving_way:
            if (lacking := count - len(self.rows_of(NOTHING))) > 0:
                rows = self.rows_of(kind)
                weakest = rows[self.bodies[rows, ENERGY].argsort(kind="stable")]
                self._remove(weakest[: max(0, min(lacking, len(rows) - self.fewest[kind]))])
        return self.rows_of(NOTHING)[:count]

    def _remove(self, gone: np.typing.NDArray[np.int64]) -> None:
        if len(gone):
            self.ledger[physics.WASTED] += self.bodies[gone, ENERGY].sum()
            self.bodies[gone] = 0
