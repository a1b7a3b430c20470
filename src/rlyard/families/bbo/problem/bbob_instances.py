"""The random parts of BBOB instances, from the generator that COCO and ioh use."""

import math

import numpy as np

from rlyard.families.bbo.problem.bbob import HALF_WIDTH
from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.problem.kernels import BBOB, Landscape, packed

SECOND_STREAM = 1_000_000
_MODULUS = 2**31 - 1
_TWINS = {4: 3, 18: 17}  # these functions take another's seeds


def bbob_landscape(number: int, instance: int, n: int) -> Landscape:
    """Draws an instance in n variables."""
    seed = _TWINS.get(number, number) + 10_000 * instance
    ramp, ones = np.linspace(0, 1, n), np.ones(n)
    shift, table = _shift(seed, n), np.zeros((0, 0))
    outer, inner = _rotation(seed + SECOND_STREAM, n), _rotation(seed, n)

    def stretched(condition: float) -> Array:
        return inner * condition ** (ramp / 2)

    first, second, weights, skews = outer, outer, ones, 0.5 * ramp
    match number:
        case 2 | 10:
            weights = 1e6**ramp
        case 3 | 4:
            weights, skews = 10 ** (ramp / 2), 0.2 * ramp
            shift[::2] = np.abs(shift[::2]) if number == 4 else shift[::2]
        case 5:
            weights, skews = 10**ramp, np.sign(shift)
        case 6:
            first = stretched(10) @ outer * np.sign(shift)
        case 7:
            first, weights = stretched(10), 0.1 * 100**ramp
        case 8:
            shift = 0.75 * shift
        case 9 | 19:
            shift, first = 0 * ones, inner
        case 11:
            weights = np.where(ramp == 0, 1e6, 1)
        case 12:
            shift, weights = _shift(seed + SECOND_STREAM, n), np.where(ramp, 1e6, 1)
        case 13:
            first, weights = stretched(10) @ outer, np.sign(ramp)
        case 14:
            weights = 2 + 4 * ramp
        case 15:
            second, skews = stretched(10) @ outer, 0.2 * ramp
        case 16:
            second = stretched(0.01) @ outer
        case 17 | 18:
            second = stretched(10 if number == 17 else 1000)
        case 20:
            weights, skews = 10 ** (ramp / 2), np.sign(_uniform(seed, n) - 0.5)
        case 21 | 22:
            peaks = 101 if number == 21 else 21
            centres, widths = _peaks(seed, n, peaks)
            shift, first = centres[0], inner
            floors = -np.log([10, *np.linspace(1.1, 9.1, peaks - 1)])
            table = np.column_stack([floors, (centres - shift) @ inner, widths / (2 * n)])
        case 23 | 24:
            first, skews = stretched(100) @ outer, np.sign(_normal(seed, n))
    vectors, matrices = packed(shift, weights, skews), packed(first.T, second.T)
    return Landscape(BBOB, number, HALF_WIDTH, _optimum(seed), vectors, matrices, table)


def _uniform(seed: int, count: int) -> Array:
    """Park and Miller's generator, with Bays and Durham's shuffle."""
    state, table = seed, []
    for _ in range(40):
        state = 16807 * state % _MODULUS
        table.append(state)
    table = table[:7:-1]
    drawn = [table[0]]
    for _ in range(count):
        state = 16807 * state % _MODULUS
        slot = drawn[-1] // 67108865
        drawn.append(table[slot])
        table[slot] = state
    return np.array(drawn[1:]) / _MODULUS


def _normal(seed: int, count: int) -> Array:
    radii, angles = _uniform(seed, 2 * count).reshape(2, count)
    return np.sqrt(-2 * np.log(radii)) * np.cos(2 * math.pi * angles)


def _shift(seed: int, dimension: int) -> Array:
    point = 8 * np.floor(1e4 * _uniform(seed, dimension)) / 1e4 - 4
    return np.where(point == 0, -1e-5, point)


def _rotation(seed: int, dimension: int) -> Array:
    """For row vectors. Gram-Schmidt, step by step: QR rounds otherwise, and f16 magnifies that."""
    rows = _normal(seed, dimension**2).reshape(dimension, dimension)
    for done, row in enumerate(rows):
        row /= math.sqrt(row @ row)
        rows[done + 1 :] -= np.outer(rows[done + 1 :] @ row, row)
    return rows


def _peaks(seed: int, dimension: int, peaks: int) -> tuple[Array, Array]:
    """Gallagher's peaks: their centres, and each one's weights for the axes."""
    reach, first_condition = (5.0, math.sqrt(1000)) if peaks == 101 else (4.9, 1000.0)
    centres = reach * (2 * _uniform(seed, peaks * dimension).reshape(peaks, dimension) - 1)
    centres[0] *= 0.8
    conditions = [first_condition, *1000 ** (_uniform(seed, peaks - 1).argsort() / (peaks - 2))]
    weights = [
        condition ** (_uniform(seed + 1000 * peak, dimension).argsort() / (dimension - 1) - 0.5)
        for peak, condition in enumerate(conditions)
    ]
    return centres, np.array(weights)


def _optimum(seed: int) -> float:
    hundredths = np.floor(1e4 * _normal(seed, 1) / _normal(seed + 1, 1) + 0.5)
    return np.clip(hundredths / 100, -1000, 1000).item()
