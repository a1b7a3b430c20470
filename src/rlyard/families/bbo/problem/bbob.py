"""The 24 noiseless BBOB functions (Hansen, Finck, Ros and Auger, 2009), as ioh numbers them.

They hold inside the box, where the definitions' penalties vanish. bbob_instances.py draws the
arrays, and folds each function's constant scalings into its matrices and weights.
"""

import math

import numpy as np

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.problem.kernels import Landscape, inner, lowest_bowl, ripple, transform

HALF_WIDTH = 5.0
SHIFT, WEIGHTS, SKEWS = range(3)  # the vectors. For f5, f20 and f24 the last holds signs
SCHWEFEL_BEST = 4.2096874637


@inner
def bbob_error(land: Landscape, x: Array, y: Array, z: Array) -> float:
    """How far x is above the optimum. y and z are room to work in."""
    f, vectors, matrices = land.number, land.vectors, land.matrices
    weights, skews = vectors[WEIGHTS], vectors[SKEWS]
    if f == 5:
        return _linear_slope(x, skews, weights)
    if f == 20:
        return _schwefel(x, skews, weights)
    if f == 24:
        return _lunacek(x, skews, matrices, y, z)

    # The rest shift x into y, and all but the separable ones and f8 then turn y into z.
    for i in range(len(x)):
        z[i] = y[i] = x[i] - vectors[SHIFT, i]
    if f > 5 and f != 8:
        transform(matrices, 0, y, z)

    if f == 1:  # sphere
        return _squares(z, weights)
    if f in (2, 10, 11):  # separable ellipsoid, ellipsoid and discus
        _oscillate_all(z)
        return _squares(z, weights)
    if f == 3:  # separable Rastrigin
        _oscillate_all(z)
        _break_symmetry(z, skews)
        return _rastrigin(z, weights)
    if f == 4:  # Bueche-Rastrigin
        _oscillate_all(z)
        for i in range(0, len(z), 2):
            z[i] *= 10 if z[i] > 0 else 1
        return _rastrigin(z, weights)
    if f == 6:  # attractive sector
        for i in range(len(z)):
            z[i] *= 100 if z[i] > 0 else 1
        return _oscillate(_squares(z, weights)) ** 0.9
    if f == 7:  # step ellipsoid. As in ioh the lowest step is flat; the definition slopes it
        for i in range(len(z)):
            z[i] = np.floor(z[i] + 0.5) if abs(z[i]) > 0.5 else np.floor(10 * z[i] + 0.5) / 10
        transform(matrices, 1, z, y)
        return _squares(y, weights)
    if f in (8, 9, 19):  # Rosenbrock, plain and rotated, and Griewank-Rosenbrock
        return _rosenbrock(z, 1.0 if f == 8 else 0.5, f == 19)
    if f == 12:  # bent cigar
        _break_symmetry(z, skews)
        transform(matrices, 1, z, y)
        return _squares(y, weights)
    if f == 13:  # sharp ridge
        return z[0] ** 2 + 100 * math.sqrt(_squares(z, weights))
    if f == 14:  # different powers
        total = 0.0
        for i in range(len(z)):
            total += abs(z[i]) ** weights[i]
        return math.sqrt(total)
    if f == 15:  # Rastrigin
        _oscillate_all(z)
        _break_symmetry(z, skews)
        transform(matrices, 1, z, y)
        return _rastrigin(y, weights)
    if f == 16:
        _oscillate_all(z)
        transform(matrices, 1, z, y)
        return _weierstrass(y)
    if f in (17, 18):
        _break_symmetry(z, skews)
        transform(matrices, 1, z, y)
        return _schaffer(y)
    if f in (21, 22):  # Gallagher's peaks
        return _oscillate(10 - math.exp(-lowest_bowl(land.table, 0, z))) ** 2
    return _katsuura(z)


@inner
def _oscillate(value: float) -> float:
    log = math.log(max(abs(value), 1e-300))
    fast, slow = (10.0, 7.9) if value > 0 else (5.5, 3.1)
    return value * math.exp(0.049 * (math.sin(fast * log) + math.sin(slow * log)))


@inner
def _oscillate_all(z: Array) -> None:
    for i in range(len(z)):
        z[i] = _oscillate(z[i])


@inner
def _break_symmetry(z: Array, strengths: Array) -> None:
    for i in range(len(z)):
        if z[i] > 0:
            z[i] *= math.exp(strengths[i] * math.sqrt(z[i]) * math.log(z[i]))


@inner
def _squares(z: Array, weights: Array) -> float:
    total = 0.0
    for i in range(len(z)):
        total += weights[i] * z[i] ** 2
    return total


@inner
def _rastrigin(z: Array, stretches: Array) -> float:
    total = 0.0
    for i in range(len(z)):
        value = z[i] * stretches[i]
        total += value**2 + 10 * ripple(value)
    return total


@inner
def _linear_slope(x: Array, signs: Array, slopes: Array) -> float:
    total = 0.0
    for i in range(len(x)):
        total += slopes[i] * (HALF_WIDTH - signs[i] * x[i])
    return total


@inner
def _rosenbrock(z: Array, centre: float, is_rippled: bool) -> float:
    scale, total = max(1.0, math.sqrt(len(z)) / 8), 0.0
    for i in range(1, len(z)):
        before, value = scale * z[i - 1] + centre, scale * z[i] + centre
        valley = 100 * (before**2 - value) ** 2 + (before - 1) ** 2
        total += valley / 4000 - math.cos(valley) if is_rippled else valley
    return 10 + 10 * total / (len(z) - 1) if is_rippled else total


@inner
def _weierstrass(z: Array) -> float:
    total = 0.0
    for value in z:
        angle, amplitude = 2 * math.pi * (value + 0.5), 1.0
        cos, sin = math.cos(angle), math.sin(angle)
        for _ in range(12):  # each round triples the angle
            total += amplitude * (cos + 1)
            amplitude /= 2
            cos, sin = cos * (cos**2 - 3 * sin**2), sin * (3 * cos**2 - sin**2)
    return 10 * (total / len(z)) ** 3


@inner
def _schaffer(z: Array) -> float:
    total = 0.0
    for i in range(1, len(z)):
        pair = z[i - 1] ** 2 + z[i] ** 2
        total += math.sqrt(math.sqrt(pair)) * (1 + math.sin(50 * pair**0.1) ** 2)
    return (total / (len(z) - 1)) ** 2


@inner
def _schwefel(x: Array, signs: Array, stretches: Array) -> float:
    total, before = 0.0, 0.0
    for i in range(len(x)):
        offset = 2 * x[i] * signs[i] - SCHWEFEL_BEST
        value = 100 * ((offset + 0.25 * before) * stretches[i] + SCHWEFEL_BEST)
        wave = 418.9828872724339 - value * math.sin(math.sqrt(abs(value)))
        total += 0.01 * wave / len(x) + 100 * max(0.0, abs(value) / 100 - 5) ** 2
        before = offset
    return total


@inner
def _katsuura(z: Array) -> float:
    n, log_product = len(z), 0.0
    for i in range(n):
        value, scale, teeth = z[i], 1.0, 0.0
        for _ in range(32):
            value *= 2
            scale /= 2
            teeth += scale * abs(value - np.rint(value))
        log_product += math.log1p((i + 1) * teeth)
    return 10 / n**2 * math.expm1(10 / n**1.2 * log_product)


@inner
def _lunacek(x: Array, signs: Array, matrices: Array, y: Array, z: Array) -> float:
    n, near, far, waves = len(x), 0.0, 0.0, 0.0
    depth = 1 - 0.5 / (math.sqrt(n + 20) - 4.1)
    for i in range(n):
        y[i] = 2 * x[i] * signs[i] - 2.5
    transform(matrices, 0, y, z)
    for i in range(n):
        near += y[i] ** 2
        far += (y[i] + 2.5 + math.sqrt(5.25 / depth)) ** 2
        waves += 10 * ripple(z[i])
    return min(near, n + depth * far) + waves
