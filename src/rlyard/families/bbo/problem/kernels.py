"""What the compiled code shares: Numba's options, and the arrays that make up a test function."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from rlyard.families.bbo.problem.box import Array

# No fastmath: with it, freshly compiled kernels round otherwise than those loaded from the cache.
_OPTIONS = {
    "cache": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
kernel = njit(**_OPTIONS)
inner = njit(**_OPTIONS, no_cpython_wrapper=True)  # only other kernels may call these

BBOB, CEC, GENERATED = range(3)
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(10, -1, -1))  # Taylor's series


class Landscape(NamedTuple):
    """One instance of a test function. Each suite's module says what its arrays hold."""

    suite: int
    number: int
    half_width: float  # of its box, whose centre is 0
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


@inner
def ripple(value: float) -> float:
    """1 - cos(2 pi value), to double precision. math.cos would take most of a function's time."""
    angle, series = math.pi * (value - np.rint(value)), 0.0
    for coefficient in _SINE:
        series = series * angle**2 + coefficient
    return 2 * (angle * series) ** 2
