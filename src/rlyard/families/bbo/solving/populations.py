"""The classical population methods for one problem in [-1, 1]^D, in NumPy alone.

They follow the same rules as a study's, which run many problems at once and so need torch.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.problem.protocol import UnitSearch


def affordable(population: int, budget: int) -> int:
    """A small budget goes further with fewer individuals. 20,000 evaluations afford 100."""
    return min(population, max(10, round(math.sqrt(budget / 2))))


class RandomSearch:
    def __init__(self, dimension: int, budget: int, rng: Generator) -> None:
        self.dimension, self.rng = dimension, rng

    def ask(self) -> Array:
        return self.rng.uniform(-1, 1, (100, self.dimension))

    def tell(self, costs: Array) -> None:
        """It learns nothing."""


class Population:
    """Each individual holds the best of its own trials."""

    def __init__(self, dimension: int, budget: int, rng: Generator, size: int = 0) -> None:
        self.budget, self.rng, self.used = budget, rng, 0
        self.trials = rng.uniform(-1, 1, (size or affordable(100, budget), dimension))
        self.bests, self.costs = self.trials, np.full(len(self.trials), np.inf)

    def ask(self) -> Array:
        return self.trials

    def select(self, costs: Array, replaced: NDArray[np.bool_]) -> None:
        self.bests = np.where(replaced[:, None], self.trials, self.bests)
        self.costs = np.minimum(costs, self.costs)
        self.used += len(costs)


class Evolution(Population):
    """DE/rand/1/bin (Storn and Price, 1997), with F = 0.5 and Cr = 0.9."""

    def tell(self, costs: Array) -> None:
        self.select(costs, costs <= self.costs)
        base, plus, minus = self.bests[self._ring()[1:4]]
        self._cross(base + 0.5 * (plus - minus), 0.9)

    def _ring(self) -> NDArray[np.intp]:
        """Row k has the individual who sits k seats after each one, round a shuffled table."""
        ring = self.rng.permutation(len(self.bests))
        return ring.take(ring.argsort() + np.arange(len(ring))[:, None], mode="wrap")

    def _cross(self, donors: Array, rates: Array | float) -> None:
        """A variable that leaves the box goes halfway from its parent to the bound."""
        size, dimension = donors.shape
        donors = np.where(abs(donors) > 1, (self.bests + np.sign(donors)) / 2, donors)
        taken = self.rng.random((size, dimension)) < rates
        taken[np.arange(size), self.rng.integers(dimension, size=size)] = True
        self.trials = np.where(taken, donors, self.bests)


class Shade(Evolution):
    """SHADE 1.1 and, if it shrinks, L-SHADE (Tanabe and Fukunaga, 2013 and 2014)."""

    def __init__(self, dimension: int, budget: int, rng: Generator, shrinks: bool) -> None:
        size = affordable(18 * max(dimension, 5) if shrinks else 100, budget)
        super().__init__(dimension, budget, rng, size)
        self.first_size, self.last_size = size, 4 if shrinks else size
        self.archive, self.archive_share = np.empty((0, dimension)), 1.4 if shrinks else 1.0
        self.memory = np.full((5 if shrinks else 6, 2), 0.5)  # pairs of F and Cr, oldest first

    def tell(self, costs: Array) -> None:
        replaced, rng = costs <= self.costs, self.rng
        if self.used:
            self._remember(np.maximum(self.costs - costs, 0))
            # The replaced parents come first, so the cut below evicts random older entries.
            self.archive = np.concatenate([self.bests[replaced], rng.permutation(self.archive)])
        self.select(costs, replaced)
        shrinkage = (self.first_size - self.last_size) * min(1, self.used / self.budget)
        size = round(self.first_size - shrinkage)
        kept = self.costs.argsort(kind="stable")[:size]
        self.bests, self.costs = self.bests[kept], self.costs[kept]
        self.archive = self.archive[: round(self.archive_share * size)]

        scales, rates = self.memory[rng.integers(len(self.memory), size=size)].T
        # A Cauchy draw that is repeated until positive, by inverting that part of its distribution.
        scales = scales + 0.1 * np.tan(rng.uniform(np.arctan(-scales / 0.1), np.pi / 2))
        rates = rng.normal(rates, 0.1) * (rates > 0)
        self.drawn = np.column_stack([scales, rates]).clip(0, 1)
        ring, pool = self._ring(), np.concatenate([self.bests, self.archive])
        far = rng.integers(2, len(pool), size=size)  # a later seat, or a row of the archive
        minus = np.where(far < size, ring[far % size, np.arange(size)], far)
        elite = rng.integers(max(2, int(0.11 * size)), size=size)
        step = pool[elite] - self.bests + pool[ring[1]] - pool[minus]
        self._cross(self.bests + self.drawn[:, :1] * step, self.drawn[:, 1:])

    def _remember(self, gains: Array) -> None:
        """Keeps the Lehmer means of the successful draws, weighted by their gains."""
        if gains.any():
            weights = gains / gains.max()
            means = weights @ self.drawn**2 / np.maximum(weights @ self.drawn, 1e-30)
            self.memory = np.vstack([self.memory[1:], means])


class Swarm(Population):
    """PSO (Kennedy and Eberhart, 1995) or, in groups, DMS-PSO (Liang and Suganthan, 2005)."""

    TOP_SPEED = 0.1

    def __init__(self, dimension: int, budget: int, rng: Generator, in_groups: bool) -> None:
        size = affordable(100, budget)
        super().__init__(dimension, budget, rng, size - size % 3 if in_groups else size)
        self.in_groups, self.acceleration = in_groups, 2.9889 if in_groups else 4.1
        self.velocities = rng.uniform(-self.TOP_SPEED, self.TOP_SPEED, self.trials.shape)

    def tell(self, costs: Array) -> None:
        size, here = len(costs), self.trials
        if self.used % (10 * size) == 0:
            self.members = self.rng.permutation(size)  # group after group
        self.select(costs, costs < self.costs)
        progress = self.used / self.budget
        groups = self.members.reshape(-1, 3 if self.in_groups and progress < 0.9 else size)
        guides = np.empty(size, int)
        guides[groups] = np.take_along_axis(groups, self.costs[groups].argmin(1)[:, None], 1)
        own, social = self.acceleration / 2 * self.rng.random((2, size, 1))
        pull = own * (self.bests - here) + social * (self.bests[guides] - here)
        inertia = 0.9 - 0.5 * progress
        self.velocities = (inertia * self.velocities + pull).clip(-self.TOP_SPEED, self.TOP_SPEED)
        moved = here + self.velocities
        self.trials = moved - 2 * np.sign(moved) * (abs(moved) > 1)  # out at one side, in opposite


BY_NAME: dict[str, Callable[[int, int, Generator], UnitSearch]] = {
    "l_shade": partial(Shade, shrinks=True),
    "shade": partial(Shade, shrinks=False),
    "de": Evolution,
    "pso": partial(Swarm, in_groups=False),
    "dms_pso": partial(Swarm, in_groups=True),
    "random_search": RandomSearch,
}
