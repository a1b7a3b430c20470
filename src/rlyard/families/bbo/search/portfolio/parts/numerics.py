"""Small routines on the leading entries of arrays. None allocates, as NumPy's would."""

import math

import numpy as np
from numpy.typing import NDArray

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.problem.kernels import inner


@inner
def dot(left: Array, right: Array, size: int) -> float:
    total = 0.0
    for i in range(size):
        total += left[i] * right[i]
    return total


@inner
def rank(values: Array, order: NDArray[np.int64], size: int) -> None:
    """Fills `order` with the indices from the least value to the greatest, by Shell's sort."""
    for i in range(size):
        order[i] = i
    for gap in (57, 23, 10, 4, 1):
        for i in range(gap, size):
            moved, j = order[i], i
            while j >= gap and values[order[j - gap]] > values[moved]:
                order[j] = order[j - gap]
                j -= gap
            order[j] = moved


@inner
def cholesky(matrix: Array, factor: Array, size: int) -> None:
    """Reads and writes only lower triangles, which may be the same. Pivots are kept positive."""
    for j in range(size):
        pivot = matrix[j, j]
        for k in range(j):
            pivot -= factor[j, k] ** 2
        factor[j, j] = math.sqrt(max(pivot, 1e-15 * matrix[j, j]))
        inverse = 1 / factor[j, j]
        for a in range(j + 1, size, 4):  # four rows at a time, which share the loop's overhead
            b, c, d = min(a + 1, size - 1), min(a + 2, size - 1), min(a + 3, size - 1)
            p, q, r, s = matrix[a, j], matrix[b, j], matrix[c, j], matrix[d, j]
            for k in range(j):
                p -= factor[a, k] * factor[j, k]
                q -= factor[b, k] * factor[j, k]
                r -= factor[c, k] * factor[j, k]
                s -= factor[d, k] * factor[j, k]
            factor[a, j], factor[b, j] = p * inverse, q * inverse
            factor[c, j], factor[d, j] = r * inverse, s * inverse


@inner
def solve_lower(factor: Array, vector: Array, size: int) -> None:
    """In place."""
    for i in range(size):
        rest = vector[i]
        for k in range(i):
            rest -= factor[i, k] * vector[k]
        vector[i] = rest / factor[i, i]


@inner
def vertex(left: float, middle: float, right: float, rise_left: float, rise_right: float) -> float:
    """The lowest point of the parabola through a bracket whose ends lie so far above its middle.
    Where that is no use, a golden section."""
    below, above = middle - left, right - middle
    shift = (above**2 * rise_left - below**2 * rise_right) / (
        above * rise_left + below * rise_right
    )
    if -below < shift / 2 < above and abs(shift) > 1e-9 * (right - left):
        return middle + shift / 2
    return middle + 0.38 * (above if above > below else -below)
