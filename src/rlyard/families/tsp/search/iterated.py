"""The search for a short tour. With little work to spend it kicks one tour. With more, it kicks
many for a short while each, and breeds them."""

import math

import numpy as np

from rlyard.families.tsp.problem.instance import Instance, Tour
from rlyard.families.tsp.search import kernels
from rlyard.families.tsp.search.descent import descend, fresh_state, kick
from rlyard.families.tsp.search.effort import Effort
from rlyard.families.tsp.search.kernels import Space
from rlyard.families.tsp.search.population import breed, new_population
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
    search = Search(build_space(instance), first, seed, depth)
    search.run(effort)
    return cities[search.best]


def compile_search() -> None:
    """Compiles the loops, or loads them from Numba's cache, so that no timing includes that."""
    instance = Instance("warm-up", "euclidean", np.random.default_rng(0).random((20, 2)))
    local_search(instance, kicks=40, seed=0)


class Search:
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
