"""One instance of a compiled function."""

from typing import NamedTuple

import numpy as np

from rlyard.families.bbo.search.portfolio.state import Array, inner

BBOB, CEC, GENERATED = range(3)


class Landscape(NamedTuple):
    """Each suite's module says what its arrays hold."""

    suite: int
    number: int
    optimum: float  # a cost is this plus the error
    vectors: Array  # [any, D]
    matrices: Array  # [any, D, D]
    table: Array  # [any, any]

    @property
    def dimension(self) -> int:
        return self.vectors.shape[1]


def packed(*arrays: Array) -> Array:
    """Stacked in the one layout for which the kernels are compiled."""
    return np.ascontiguousarray(np.stack(arrays), dtype=np.float64)


@inner
def transform(matrices: Array, which: int, source: Array, target: Array) -> None:
    for i in range(len(target)):
        total = 0.0
        for j in range(len(source)):
            total += matrices[which, i, j] * source[j]
        target[i] = total


@inner
def lowest_bowl(table: Array, first_row: int, z: Array) -> float:
    """Each row is a quadratic bowl: its floor, its centre, and its weights for the axes."""
    n, lowest = len(z), np.inf
    for row in range(first_row, len(table)):
        height = table[row, 0]
        for i in range(n):
            height += table[row, 1 + n + i] * (z[i] - table[row, 1 + i]) ** 2
        lowest = min(lowest, height)
    return lowest
