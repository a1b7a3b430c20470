"""One tour under iterated local search (Martin, Otto and Felten, 1991): descend, kick, and keep
what is no longer."""

import numpy as np

from rlyard.families.tsp.problem.instance import Tour
from rlyard.families.tsp.search import kernels
from rlyard.families.tsp.search.effort import Effort
from rlyard.families.tsp.search.kernels import LOGGED, WAITING, Space, State

_CITIES_A_CALL, _KICKS_A_CALL = 1000, 50  # between calls the clock and Ctrl-C get their turn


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
