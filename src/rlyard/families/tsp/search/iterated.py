"""The search for a short tour. With little work to spend it kicks one tour, and keeps what is no
longer (Martin, Otto and Felten, 1991). With more, it kicks many for a short while, and breeds them.
"""

import math
from collections.abc import Sequence

import numpy as np

from rlyard.families.tsp.problem.instance import Instance, Tour
from rlyard.families.tsp.search import crossover, kernels
from rlyard.families.tsp.search.crossover import Population, Scratch
from rlyard.families.tsp.search.effort import Effort
from rlyard.families.tsp.search.kernels import LOGGED, WAITING, Space, State
from rlyard.families.tsp.search.space import (
    build_space,
    greedy_tour,
    in_spatial_order,
    nearest_neighbour_tour,
)

DEPTH = 10  # steps in one chain
MEMBERS = 12  # of a population, times the square root of the kicks for each city
MOST_MEMBERS, MOST_MEMBER_CITIES = 200, 5_000_000

# Amounts of work, in kicks for each city.
FIRST_KICKS = 0.05  # they show the machine's pace
WORTH_BREEDING = 1.0
NEW_TOUR = 0.04  # to build a tour and descend
MOST_REARING = 0.5  # to kick one member
BREEDING = 0.045  # set aside for each member

_CITIES_A_CALL, _KICKS_A_CALL = 1000, 50  # between calls the clock and Ctrl-C get their turn

CHILDREN = 20  # of each pair
PATIENCE = 4  # generations without a gain
KICKS_A_CHILD = 0.08  # what a child costs in time
ENDGAME = 0.002  # kicks left for each city of each member, when breeding has to wind up
_MOST_PARTNERS = 16


def local_search(
    instance: Instance,
    *,
    kicks: float,
    seed: int,
    start: Tour | None = None,
    depth: int = DEPTH,
    deadline: float = math.inf,
) -> Tour:
    """Improves `start`, or the greedy tour, until the work of `kicks` or the time is used up.

    `deadline` is a reading of time.monotonic(). Without one, the result depends on the seed alone.
    """
    effort = Effort(kicks, deadline)
    if len(instance) < 4 or not effort.has_time():
        return nearest_neighbour_tour(instance) if start is None else start
    instance, cities = in_spatial_order(instance)
    first = None if start is None else cities.argsort()[start]
    search = TourSearch(build_space(instance), first, seed, depth)
    search.run(effort)
    return cities[search.best]


def compile_search() -> None:
    """Compiles the loops, or loads them from Numba's cache, so that no timing includes that."""
    instance = Instance("warm-up", "euclidean", np.random.default_rng(0).random((20, 2)))
    local_search(instance, kicks=40, seed=0)


class TourSearch:
    """`best` is the shortest tour so far, even after Ctrl-C has stopped `run`."""

    def __init__(self, space: Space, start: Tour | None, seed: int, depth: int = DEPTH) -> None:
        self._space, self._depth, self._generator = space, depth, np.random.default_rng(seed)
        self._state = fresh_state(greedy_tour(space) if start is None else start, depth)

    @property
    def best(self) -> Tour:
        return self._state.order

    def run(self, effort: Effort) -> None:
        space, size = self._space, len(self.best)
        descend(space, self._state, effort)
        effort.start_pacing()
        kick(space, self._state, max(1, FIRST_KICKS * size), effort, self._generator)
        last_round = math.inf
        while (work := effort.left()) >= WORTH_BREEDING * size:
            # A bred tour takes a population over, so a round with the time for it starts afresh.
            spent = effort.spent
            self._breed(self._rear([] if work > last_round else [self.best], work, effort), effort)
            last_round = effort.spent - spent
        kick(space, self._state, math.inf, effort, self._generator)

    def _rear(self, tours: list[Tour], work: float, effort: Effort) -> list[Tour]:
        """Adds tours to these, and leaves enough of the work to breed them."""
        space, size = self._space, len(self.best)
        most = min(MOST_MEMBERS, MOST_MEMBER_CITIES // size, size)
        members = min(most, round(MEMBERS * math.sqrt(work / size)))
        reserve = min(0.4 * work, BREEDING * size * members)
        while len(tours) < members and (spare := effort.left() - reserve) > 0:
            state = fresh_state(greedy_tour(space, self._generator), self._depth)
            descend(space, state, effort)
            effort.spent += NEW_TOUR * size
            kicks = min(spare / (members - len(tours)) - NEW_TOUR * size, MOST_REARING * size)
            kick(space, state, kicks, effort, self._generator)
            tours.append(state.order)
            self._keep_if_shorter(state.order)
        return tours

    def _breed(self, tours: list[Tour], effort: Effort) -> None:
        if len(tours) > 1 and effort.remains():
            population = new_population(self._space, tours)
            try:
                breed(self._space, population, effort, self._generator)
            finally:
                self._keep_if_shorter(population.orders[population.lengths.argmin()])

    def _keep_if_shorter(self, tour: Tour) -> None:
        if kernels.tour_cost(self._space, tour) < kernels.tour_cost(self._space, self.best):
            state = fresh_state(tour, self._depth)
            state.queued[:], state.counts[kernels.WAITING] = False, 0
            self._state = state


def fresh_state(tour: Tour, depth: int) -> State:
    size, order = len(tour), tour.astype(np.int32)
    where = np.empty_like(order)
    where[order] = np.arange(size)
    return State(
        order=order,
        where=where,
        queue=order.copy(),
        queued=np.ones(size, dtype=np.bool_),
        counts=np.array([0, size, 0]),
        journal=np.empty((kernels.JOURNAL_SIZE, 2), dtype=np.int64),
        steps=np.empty((depth, 6), dtype=np.int64),
        fronts=np.empty(depth + 1, dtype=np.int64),
        gains=np.empty(depth + 1),
        choices=np.empty((depth, kernels.BREADTH, 6), dtype=np.int64),
        choice_gains=np.empty((depth, kernels.BREADTH)),
        choices_left=np.empty((depth, 2), dtype=np.int64),
    )


def descend(space: Space, state: State, effort: Effort) -> None:
    while state.counts[WAITING] and effort.has_time():
        state.counts[LOGGED] = 0
        kernels.descend(space, state, _CITIES_A_CALL)


def kick(
    space: Space, state: State, kicks: float, effort: Effort, generator: np.random.Generator
) -> None:
    cuts = np.empty(5, dtype=np.int64)
    while kicks >= 1 and effort.remains():
        count = int(min(kicks, _KICKS_A_CALL, effort.kicks - effort.spent))
        kernels.kick(space, state, generator.integers(2**62, size=count), cuts)
        kicks -= count
        effort.spent += count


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
    """Breeds the tours until no child is shorter than its parent."""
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
