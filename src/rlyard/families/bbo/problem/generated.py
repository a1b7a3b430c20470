"""Random functions to train on: a bowl, roughened in some of the ways that make a search hard.

None is a BBOB function, but the kinds of difficulty are those that BBOB was designed around.
"""

import math

import numpy as np

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.problem.kernels import (
    GENERATED,
    Landscape,
    inner,
    lowest_bowl,
    packed,
    transform,
)

KINDS = {
    "smooth": 0.2,
    "twisted": 0.2,
    "kinked": 0.12,
    "basins": 0.15,
    "rippled": 0.24,
    "wobbly": 0.09,
}
SHIFT, WEIGHTS, FREQUENCIES = range(3)  # the vectors
# The table's first row has these traits, for which 0 is off. Each further row is a rival basin.
TRAITS = 16
SCALE, POWER, BEND, LOPSIDED, STEP, RISING_POWERS, RIDGE, RIDGE_SLOPE = range(8)
WOBBLE, WOBBLE_FREQUENCY, CEILING, RIPPLE, OCTAVES, RIPPLE_POWER = range(8, 14)
TWIST, TWIST_FREQUENCY = range(14, TRAITS)
DESCRIBED = TRAITS + 4


def generated_landscape(rng: np.random.Generator, n: int) -> Landscape:
    def between(low: float, high: float) -> float:
        return low * (high / low) ** rng.random()

    def sometimes(chance: float, value: float) -> float:
        return value if rng.random() < chance else 0.0

    kind = rng.choice(list(KINDS), p=list(KINDS.values()))
    basins = int(between(2, 60)) if kind == "basins" else 0
    table = np.zeros((1 + basins, max(TRAITS, 1 + 2 * n)))
    traits, frequencies = table[0], np.zeros(n)
    traits[SCALE], traits[POWER] = between(1, 50), 1 + sometimes(0.35, rng.uniform(-0.6, 0.3))
    traits[BEND], traits[LOPSIDED] = (
        sometimes(0.25, between(0.1, 1)),
        sometimes(0.15, between(1, 1e3)),
    )
    traits[CEILING] = sometimes(0.5 if basins else 0.1, between(3, 30))
    condition = between(
        1, {"smooth": 1e7, "twisted": 1e4, "kinked": 1e3, "wobbly": 1e3}.get(kind, 100)
    )

    shift = rng.uniform(-4.3, 4.3, n)
    if rng.random() < 0.08:
        shift = np.where(rng.random(n) < rng.random(), 5 * np.sign(shift), shift)
    rotation = np.linalg.qr(rng.standard_normal((n, n)))[0] if rng.random() < 0.78 else np.eye(n)
    exponents = rng.random(n) if rng.random() < 0.7 else 1.0 * (np.arange(n) < rng.integers(n))
    weights = condition ** (exponents - exponents.mean())

    if kind == "smooth":
        traits[WOBBLE], traits[WOBBLE_FREQUENCY] = (
            sometimes(0.4, between(0.02, 0.3)),
            between(2, 12),
        )
        traits[RISING_POWERS] = sometimes(0.2 * (condition < 1e3), rng.uniform(0.5, 2.5))
    elif kind == "twisted":  # curved valleys and a few false minima, as in a least-squares fit
        traits[TWIST_FREQUENCY], traits[POWER] = between(0.3, 1.5), 1
        traits[TWIST], traits[LOPSIDED] = between(0.5, 4) / traits[TWIST_FREQUENCY], 0
        traits[CEILING] = sometimes(0.4, between(1, 30))
    elif kind == "kinked" and rng.random() < 0.35:
        traits[STEP] = between(0.03, 0.7)
    elif kind == "kinked":
        traits[RIDGE], traits[RIDGE_SLOPE], traits[POWER] = rng.integers(n) + 1, between(1, 300), 1
    elif kind == "wobbly":
        traits[WOBBLE], traits[WOBBLE_FREQUENCY] = between(0.3, 2), between(6, 40)
        traits[SCALE], traits[POWER] = between(0.3, 10), rng.uniform(0.4, 1.1)
    elif kind == "basins":
        traits[POWER], traits[BEND], traits[LOPSIDED] = 1, 0, 0
        table[1:, 0] = rng.uniform(0.3, 6, basins)
        table[1:, 1 : 1 + n] = (rng.uniform(-4.7, 4.7, (basins, n)) - shift) @ rotation.T
        widths = np.exp(rng.uniform(-0.5, 0.7, (basins, 1))) / n
        table[1:, 1 + n : 1 + 2 * n] = widths * condition ** rng.uniform(-0.5, 0.5, (basins, n))
    if kind == "rippled" or (basins and rng.random() < 0.2):
        is_plain = rng.random() < 0.6
        traits[OCTAVES] = 1 if is_plain else rng.integers(3, 10)
        traits[RIPPLE] = (
            between(0.1, 2) if basins else between(0.5, 30) if is_plain else between(2, 300)
        )
        traits[RIPPLE_POWER] = 1 + sometimes(0.5 * (not is_plain), rng.uniform(0, 2))
        traits[SCALE] = between(2, 60) / max(1, traits[RIPPLE]) ** 0.7
        rippled = rng.random(n) < 1 - sometimes(0.3, rng.uniform(0, 0.7))
        frequencies = between(0.25, 3) * np.exp(rng.uniform(-0.5, 0.5, n)) * rippled
        if not (is_plain or basins) and rng.random() < 0.4:  # hardly any bowl beneath
            weights, frequencies = weights * between(1e-3, 0.1), 0.4 * frequencies
    optimum = sometimes(0.7, rng.uniform(-200, 200))
    vectors = packed(shift, weights, frequencies)
    return Landscape(GENERATED, 0, 5.0, optimum, vectors, packed(rotation), table)


def described(land: Landscape) -> Array:
    """DESCRIBED numbers that say how hard it is."""
    weights, frequencies = land.vectors[WEIGHTS], land.vectors[FREQUENCIES]
    condition, is_rotated = weights.max() / weights.min(), land.matrices[0, 0, 0] != 1
    others = [
        math.log10(condition) / 3,
        frequencies.mean(),
        math.log(len(land.table)) / 2,
        is_rotated,
    ]
    return np.append(np.log1p(land.table[0, :TRAITS]) / 2, others)


@inner
def generated_error(land: Landscape, x: Array, y: Array, z: Array) -> float:
    """x is in [-5, 5]^D, and y and z are room to work in."""
    n, traits, vectors = len(z), land.table[0], land.vectors
    for i in range(n):
        y[i] = x[i] - vectors[SHIFT, i]
    transform(land.matrices, 0, y, z)
    bowl, ridge, ripples, before = 0.0, 0.0, 0.0, 0.0
    for i in range(n):
        value, before = z[i] + traits[BEND] * before**2 / (1 + 0.3 * abs(before)), z[i]
        if traits[TWIST]:
            phase = traits[TWIST_FREQUENCY] * (z[(i + 1) % n] + z[(i + 2) % n] / 2) + i
            value += traits[TWIST] * (math.sin(phase) - math.sin(i))
        if traits[STEP]:
            value = traits[STEP] * np.rint(value / traits[STEP])
        term = vectors[WEIGHTS, i] * value**2 * (1 + traits[LOPSIDED] * (value > 0))
        if traits[RISING_POWERS]:
            term **= 1 + traits[RISING_POWERS] * i / n
        if traits[WOBBLE]:
            phase = traits[WOBBLE_FREQUENCY] * math.log(abs(value) + 1e-300) + i
            term *= 1 + traits[WOBBLE] * (1 + math.sin(phase))
        if i < traits[RIDGE]:
            ridge += term
        else:
            bowl += term
        phase, amplitude = value * vectors[FREQUENCIES, i], 1.0
        for _ in range(int(traits[OCTAVES])):
            tooth = 2 * abs(phase - np.rint(phase))
            ripples += amplitude * tooth**2 * (3 - 2 * tooth)
            phase, amplitude = 2.3 * phase, 0.55 * amplitude
    error = ((bowl + traits[RIDGE_SLOPE] * math.sqrt(ridge)) / n) ** traits[POWER]
    error = min(error, lowest_bowl(land.table, 1, z))
    if traits[CEILING]:
        error /= 1 + error / traits[CEILING]
    if traits[RIPPLE]:
        error += traits[RIPPLE] * (ripples / n) ** traits[RIPPLE_POWER]
    return traits[SCALE] * error
