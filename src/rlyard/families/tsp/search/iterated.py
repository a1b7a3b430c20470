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
# Work, in kicks for each city.
WORTH_BREEDING = 2.5
FIRST_KICKS = 0.05  # they show the machine's pace
NEW_TOUR = 0.04  # what it costs to build a tour and descend
MEMBERS = 9.0  # times the square root of the work
REARING_SHARE = 0.6
MOST_REARING = 0.5
MOST_MEMBERS, MOST_MEMBER_CITIES = 200, 5_000_000
VERBOSE = False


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
    local_search(instance, kicks=100, seed=0, start=nearest_neighbour_tour(instance))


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
        is_first = True
        while effort.left() >= WORTH_BREEDING * size:
            # A tour that has been bred would take a new population over before it found its own.
            self._breed([self.best] if is_first else [], effort)
            is_first = False
        kick(space, self._state, math.inf, effort, self._generator)

    def _breed(self, tours: list[Tour], effort: Effort) -> None:
        space, size, work = self._space, len(self.best), effort.left()
        most = min(MOST_MEMBERS, MOST_MEMBER_CITIES // size, size)
        members = min(most, round(MEMBERS * math.sqrt(work / size)))
        import time; t0 = time.monotonic(); s0 = effort.spent
        while len(tours) < members:
            rearing = (effort.left() - (1 - REARING_SHARE) * work) / (members - len(tours))
            if rearing <= 0:
                break
            state = fresh_state(greedy_tour(space, self._generator), self._depth)
            descend(space, state, effort)
            effort.spent += NEW_TOUR * size
            kicks = min(rearing - NEW_TOUR * size, MOST_REARING * size)
            kick(space, state, kicks, effort, self._generator)
            tours.append(state.order)
            self._keep_if_shorter(state.order)
        t1 = time.monotonic(); s1 = effort.spent
        if len(tours) > 1:
            population = new_population(space, tours)
            try:
                breed(space, population, effort, self._generator)
            finally:
                self._keep_if_shorter(population.orders[population.lengths.argmin()])
        if VERBOSE: print(f"   B={work/size:.1f} P={len(tours)} rear {t1-t0:.2f}s {(s1-s0)/size:.1f} breed {time.monotonic()-t1:.2f}s {(effort.spent-s1)/size:.1f}")

    def _keep_if_shorter(self, tour: Tour) -> None:
        if kernels.tour_cost(self._space, tour) < kernels.tour_cost(self._space, self.best):
            state = fresh_state(tour, self._depth)
            state.queued[:], state.counts[kernels.WAITING] = False, 0
            self._state = state
