"""Iterated local search (Martin, Otto and Felten, 1991): descend, kick, keep what is no longer."""

import math
import time

import numpy as np

from rlyard.families.tsp.problem.instance import Instance, Tour
from rlyard.families.tsp.search import kernels
from rlyard.families.tsp.search.kernels import LOGGED, WAITING, State
from rlyard.families.tsp.search.space import build_space, nearest_neighbour_tour

DEPTH = 10  # 2-opt moves in one chain; 1 gives plain 2-opt
_CITIES_A_CALL, _KICKS_A_CALL = 1000, 50  # between calls the clock and Ctrl-C get their turn


def local_search(
    instance: Instance,
    *,
    kicks: float,
    seed: int,
    start: Tour | None = None,
    depth: int = DEPTH,
    deadline: float = math.inf,
) -> Tour:
    """Improves `start`, or the nearest-neighbour tour, until the kicks or the time are used up.

    `deadline` is a reading of time.monotonic(). Without one, the result depends on the seed alone.
    """
    tour = nearest_neighbour_tour(instance) if start is None else start
    if len(instance) < 4 or time.monotonic() >= deadline:
        return tour
    space, state = build_space(instance), _fresh_state(tour, depth)
    while state.counts[WAITING] and time.monotonic() < deadline:
        state.counts[LOGGED] = 0
        kernels.descend(space, state, _CITIES_A_CALL)

    generator, cuts = np.random.default_rng(seed), np.empty(5, dtype=np.int64)
    while kicks >= 1 and time.monotonic() < deadline:
        draws = generator.integers(2**62, size=(int(min(kicks, _KICKS_A_CALL)), 5))
        kernels.kick(space, state, draws, cuts)
        kicks -= len(draws)
    return state.order


def compile_search() -> None:
    """Compiles the loops, or loads them from Numba's cache, so that no timing includes that."""
    points = np.random.default_rng(0).random((20, 2))
    local_search(Instance("warm-up", "euclidean", points), kicks=1, seed=0)


def _fresh_state(tour: Tour, depth: int) -> State:
    size, order = len(tour), tour.astype(np.int32)
    widest = kernels.MOST_CANDIDATES
    return State(
        order=order,
        where=order.argsort().astype(np.int32),
        queue=order.copy(),
        queued=np.ones(size, dtype=np.bool_),
        counts=np.array([0, size, 0]),
        journal=np.empty((kernels.JOURNAL_SIZE, 2), dtype=np.int64),
        cuts=np.empty(depth, dtype=np.int64),
        fronts=np.empty(depth + 1, dtype=np.int64),
        gains=np.empty(depth + 1),
        choices=np.empty((depth, widest, 2), dtype=np.int64),
        choice_gains=np.empty((depth, widest)),
        choices_left=np.empty((depth, 2), dtype=np.int64),
    )
