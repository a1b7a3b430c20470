"""The best tour of a few stops, by dynamic programming (Bellman, 1962; Held and Karp, 1962)."""

import numpy as np

from rlyard.families.tsp.problem.instance import Floats, Tour

MOST_STOPS = 16


def best_tour(costs: Floats) -> Tour | None:
    """From stop 0, or None if every tour has an infinite leg."""
    others = len(costs) - 1
    if others == 0:
        return np.zeros(1, dtype=np.int64)
    # least[set, last]: from stop 0 through a set of the others, of which `last` comes last.
    sets, bits = np.arange(2**others), 1 << np.arange(others)
    sizes = ((sets[:, None] & bits) > 0).sum(axis=1)
    least = np.full((len(sets), others), np.inf)
    least[bits, np.arange(others)] = costs[0, 1:]
    for size in range(2, others + 1):
        layer = sets[sizes == size]
        for last, bit in enumerate(bits):
            holding = layer[layer & bit > 0]
            least[holding, last] = (least[holding ^ bit] + costs[1:, last + 1]).min(axis=1)

    backwards, left = [0], sets[-1]
    while left:
        totals = least[left] + costs[1:, backwards[-1]]
        if totals.min() == np.inf:
            return None
        backwards.append(int(totals.argmin()) + 1)
        left ^= bits[totals.argmin()]
    return np.array([0, *backwards[:0:-1]])
