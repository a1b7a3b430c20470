"""Breeds a population of tours until no child is shorter than its parent."""

from collections.abc import Sequence

import numpy as np

from rlyard.families.tsp.problem.instance import Tour
from rlyard.families.tsp.search import crossover, kernels
from rlyard.families.tsp.search.crossover import Population, Scratch
from rlyard.families.tsp.search.effort import Effort
from rlyard.families.tsp.search.kernels import Space

CHILDREN = 20  # of each pair
PATIENCE = 4  # generations without a gain
KICKS_A_CHILD = 0.08  # what a child costs in time
ENDGAME = 0.002  # kicks left for each city of each member, when breeding has to wind up
_MOST_PARTNERS = 16


def new_population(space: Space, tours: Sequence[Tour]) -> Population:
    orders = np.array(tours, dtype=np.int32)
    members, size = orders.shape
    rows = np.arange(members)[:, None]
    wheres, links = np.empty_like(orders), np.empty((members, size, 2), dtype=np.int32)
    wheres[rows, orders] = np.arange(size)
    for side, shift in enumerate((1, -1)):
        links[rows, orders, side] = np.roll(orders, shift, axis=1)
    shares = np.arange(members + 1) / members
    population = Population(
        links=links,
        orders=orders,
        wheres=wheres,
        lengths=np.array([kernels.tour_cost(space, order) for order in orders]),
        partners=np.full((size, _MOST_PARTNERS), -1, dtype=np.int32),
        uses=np.zeros((size, _MOST_PARTNERS), dtype=np.int32),
        entropy=-shares * np.log(shares, where=shares > 0, out=np.zeros(members + 1)),
    )
    for member in range(members):
        crossover.enrol(population, member)
    return population


def breed(
    space: Space, population: Population, effort: Effort, generator: np.random.Generator
) -> None:
    members, size = population.orders.shape
    scratch, starts = _new_scratch(size), generator.permutation(size)
    for is_hasty in (True, False):
        scratch, stalled = scratch._replace(is_hasty=is_hasty), 0
        while stalled < PATIENCE and effort.remains():
            ring, before = generator.permutation(members), population.lengths.copy()
            mates = np.roll(ring, 1)
            if effort.left() < size * members * ENDGAME:
                # Too late for the population to agree, so its best member takes what it can.
                ring = np.full(members, before.argmin())
            pairs = np.stack([ring, mates, generator.integers(2**62, size=members)], axis=1)
            children = crossover.cross(space, population, scratch, pairs, starts, CHILDREN)
            effort.spent += KICKS_A_CHILD * max(children, members)
            stalled = stalled + 1 if np.array_equal(before, population.lengths) else 0


def _new_scratch(size: int) -> Scratch:
    def zeros(*shape: int) -> kernels.Array:
        return np.zeros(shape, dtype=np.int64)

    return Scratch(
        taken=zeros(size, 2, 2),
        seen=zeros(size, 2),
        walk=zeros(2 * size + 1),
        changes=zeros(6 * size, 4),  # two for each edge that is cut, and four for each loop
        best_changes=zeros(6 * size, 4),
        pieces=zeros(size, 3),
        loop_sizes=zeros(size),
        pairing=zeros(1),
        is_hasty=True,
    )
