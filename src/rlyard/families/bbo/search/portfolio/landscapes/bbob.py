"""BBOB inside its box, where the penalties vanish. problems/bbob.py has the same functions one by
one; here they share their steps, which keeps them quick to compile."""

import math

import numpy as np

from rlyard.families.bbo.problem import bbob_instances as parts
from rlyard.families.bbo.problem.bbob import peak_layout
from rlyard.families.bbo.search.portfolio.landscapes.landscape import (
    BBOB,
    Landscape,
    lowest_bowl,
    packed,
    transform,
)
from rlyard.families.bbo.search.portfolio.state import Array, inner

SHIFT, WEIGHTS, SKEWS = range(3)  # the vectors. For f5, f20 and f24 the last holds signs
SCHWEFEL_BEST = 4.2096874637


def bbob_landscape(number: int, instance: int, n: int) -> Landscape:
    drawn = parts.Instances(number, [instance], n, "cpu")
    seed, ramp, ones = drawn.seeds[0], np.linspace(0, 1, n), np.ones(n)
    shift, table = parts.shift(seed, n), np.zeros((0, 0))
    outer, inner_ = parts.rotation(seed + parts.SECOND_STREAM, n), parts.rotation(seed, n)

    def stretched(condition: float) -> Array:
        return inner_ * condition ** (ramp / 2)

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
            shift, first = 0 * ones, inner_
        case 11:
            weights = np.where(ramp == 0, 1e6, 1)
        case 12:
            shift, weights = parts.shift(seed + parts.SECOND_STREAM, n), np.where(ramp, 1e6, 1)
        case 13:
            first = stretched(10) @ outer
        case 14:
            weights = 2 + 4 * ramp
        case 15:
            second, skews = stretched(10) @ outer, 0.2 * ramp
        case 16:
            second = stretched(0.01) @ outer
        case 17 | 18:
            second = stretched(10 if number == 17 else 1000)
        case 20:
            weights, skews = 10 ** (ramp / 2), np.sign(parts.uniform(seed, n) - 0.5)
        case 21 | 22:
            peaks = 101 if number == 21 else 21
            centres, widths = np.split(peak_layout(seed, n, peaks), 2)
            shift, first = centres[0], inner_
            floors = -np.log([10, *np.linspace(1.1, 9.1, peaks - 1)])
            table = np.column_stack([floors, (centres - shift) @ inner_, widths / (2 * n)])
        case 23 | 24:
            first, skews = stretched(100) @ outer, np.sign(parts.normal(seed, n))
    vectors, matrices = packed(shift, weights, skews), packed(first.T, second.T)
    return Landscape(BBOB, number, drawn.optima.item(), vectors, matrices, table)


@inner
def _oscillate(value: float) -> float:
    log = math.log(max(abs(value), 1e-300))
    fast, slow = (10.0, 7.9) if value > 0 else (5.5, 3.1)
    return value * math.exp(0.049 * (math.sin(fast * log) + math.sin(slow * log)))


@inner
def bbob_error(land: Landscape, x: Array, y: Array, z: Array) -> float:
    """x is in [-1, 1]^D, and y and z are room to work in."""
    f, n, vectors = land.number, len(z), land.vectors
    for i in range(n):
        if f == 5 or f == 20 or f == 24:
            y[i] = 5 * x[i] * vectors[SKEWS, i]
        else:
            y[i] = 5 * x[i] - vectors[SHIFT, i]
        z[i] = y[i] = 2 * y[i] - 2.5 if f == 24 else y[i]
    if not (f <= 5 or f == 8 or f == 20):
        transform(land.matrices, 0, y, z)
    oscillates = 2 <= f <= 4 or f == 10 or f == 11 or f == 15 or f == 16
    is_skewed = f == 3 or f == 12 or f == 15 or f == 17 or f == 18
    for i in range(n):
        if oscillates:
            z[i] = _oscillate(z[i])
        if is_skewed and z[i] > 0:
            z[i] *= math.exp(vectors[SKEWS, i] * math.sqrt(z[i]) * math.log(z[i]))
        if f == 7:
            z[i] = np.floor(z[i] + 0.5) if abs(z[i]) > 0.5 else np.floor(10 * z[i] + 0.5) / 10
    if f == 7 or f == 12 or 15 <= f <= 18:
        transform(land.matrices, 1, z, y)
        z = y
    if f == 21 or f == 22:
        return _oscillate(10 - math.exp(-lowest_bowl(land.table, 0, z))) ** 2
    if f == 24:
        return _lunacek(y, z)

    total = 0.0
    for i in range(n):
        total += _term(f, z, i, vectors[WEIGHTS, i])
    if f == 6:
        return _oscillate(total) ** 0.9
    if f == 13:
        return z[0] ** 2 + 100 * math.sqrt(total)
    if f == 14:
        return math.sqrt(total)
    if f == 16:
        return 10 * (total / n) ** 3
    if f == 17 or f == 18:
        return (total / (n - 1)) ** 2
    if f == 19:
        return 10 + 10 * total / (n - 1)
    if f == 23:
        return 10 / n**2 * math.expm1(10 / n**1.2 * total)
    return total


@inner
def _term(f: int, z: Array, i: int, weight: float) -> float:
    """What one coordinate adds to the function's sum."""
    value, before, total = z[i], z[max(i - 1, 0)], 0.0
    if f == 3 or f == 4 or f == 15:
        value *= weight * (10 if f == 4 and i % 2 == 0 and value > 0 else 1)
        return value**2 + 10 - 10 * math.cos(2 * math.pi * value)
    if f == 5:
        return weight * (5 - value)
    if f == 6:
        return value**2 * (1e4 if value > 0 else 1.0)
    if f == 14:
        return abs(value) ** weight
    if f == 16:
        angle, amplitude = 2 * math.pi * (value + 0.5), 1.0
        cos, sin = math.cos(angle), math.sin(angle)
        for _ in range(12):  # each round triples the angle
            total += amplitude * (cos + 1)
            amplitude, cos, sin = (
                amplitude / 2,
                cos * (cos**2 - 3 * sin**2),
                sin * (3 * cos**2 - sin**2),
            )
        return total
    if f == 20:
        value = 2 * value - SCHWEFEL_BEST + (0.25 * (2 * before - SCHWEFEL_BEST) if i else 0.0)
        value = 100 * (value * weight + SCHWEFEL_BEST)
        wave = 418.9828872724339 - value * math.sin(math.sqrt(abs(value)))
        return 0.01 * wave / len(z) + 100 * max(0.0, abs(value) / 100 - 5) ** 2
    if f == 23:
        scale = 1.0
        for _ in range(32):
            value, scale = 2 * value, scale / 2
            total += scale * abs(value - np.rint(value))
        return math.log1p((i + 1) * total)
    if i == 0 and (f == 8 or f == 9 or f == 13 or 17 <= f <= 19):
        return 0.0
    if f == 17 or f == 18:
        pair = before**2 + value**2
        return math.sqrt(math.sqrt(pair)) * (1 + math.sin(50 * pair**0.1) ** 2)
    if f == 8 or f == 9 or f == 19:
        scale, centre = max(1.0, math.sqrt(len(z)) / 8), 1.0 if f == 8 else 0.5
        before, value = scale * before + centre, scale * value + centre
        valley = 100 * (before**2 - value) ** 2 + (before - 1) ** 2
        return valley / 4000 - math.cos(valley) if f == 19 else valley
    return weight * value**2


@inner
def _lunacek(plain: Array, skewed: Array) -> float:
    n, near, far, waves = len(plain), 0.0, 0.0, 0.0
    depth = 1 - 0.5 / (math.sqrt(n + 20) - 4.1)
    for i in range(n):
        near += plain[i] ** 2
        far += (plain[i] + 2.5 + math.sqrt(5.25 / depth)) ** 2
        waves += 10 - 10 * math.cos(2 * math.pi * skewed[i])
    return min(near, n + depth * far) + waves
