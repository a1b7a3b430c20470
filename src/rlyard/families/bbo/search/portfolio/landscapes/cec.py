"""The CEC 2021 instances of problems/cec.py, compiled."""

import math

import numpy as np

from rlyard.families.bbo.problem import bases, cec
from rlyard.families.bbo.search.portfolio.landscapes.landscape import (
    CEC,
    Landscape,
    packed,
    transform,
)
from rlyard.families.bbo.search.portfolio.state import Array, inner

BASES = (
    *(bases.bent_cigar, bases.discus, bases.ellipsoid, bases.rastrigin, bases.bi_rastrigin),
    *(bases.schwefel, bases.griewank, bases.ackley, bases.rosenbrock, bases.griewank_rosenbrock),
    *(bases.schaffer_f6, bases.happy_cat, bases.hgbat),
)
BENT_CIGAR, DISCUS, ELLIPSOID, RASTRIGIN, BI_RASTRIGIN, SCHWEFEL, GRIEWANK = range(7)
ACKLEY, ROSENBROCK, GRIEWANK_ROSENBROCK, SCHAFFER_F6, HAPPY_CAT, HGBAT = range(7, 13)
# The table has a row for each base. The vectors are the shifts.
BASE, SCALE, SIZE, FACTOR, LEVEL = range(5)


def cec_landscape(number: int, instance: int, n: int, optimum: float) -> Landscape:
    drawn = cec.CecInstances(number, [instance], n, "cpu")
    if number in cec.COMPOSITIONS:
        levels = drawn.levels.flatten().tolist()
        parts = [(b, n, f, at) for (b, f), at in zip(cec.COMPOSITIONS[number], levels, strict=True)]
    else:
        shares = zip(cec.HYBRIDS[number], cec.hybrid_sizes(number, n), strict=True)
        parts = [(base, size, 1, 0) for (base, _), size in shares]
    rows = [np.array([BASES.index(base), cec.SCALES.get(base, 1), *rest]) for base, *rest in parts]
    shifts, rotations = drawn.shifts[:, 0, 0].numpy(), drawn.rotations[:, 0].mT.numpy()
    return Landscape(CEC, number, optimum, packed(*shifts), packed(*rotations), packed(*rows))


@inner
def cec_error(land: Landscape, x: Array, y: Array, z: Array) -> float:
    """x is in [-1, 1]^D, and y and z are room to work in."""
    n, table, is_composed = len(z), land.table, len(land.vectors) > 1
    total, weights, start = 0.0, 0.0, 0
    for part in range(len(table)):
        squared, size = 1e-300, int(table[part, SIZE])
        if is_composed or part == 0:
            for i in range(n):
                y[i] = 100 * x[i] - land.vectors[part, i]
                squared += y[i] ** 2
            transform(land.matrices, part, y, z)
        value = _base(int(table[part, BASE]), table[part, SCALE], z, start, size) if size else 0.0
        if is_composed:
            weight = math.exp(-squared / (200 * n * (part + 1) ** 2)) / math.sqrt(squared)
            total += weight * (table[part, FACTOR] * value + table[part, LEVEL])
            weights += weight
        else:
            total, weights, start = total + value, 1.0, start + size
    return total / weights


@inner
def _base(base: int, scale: float, z: Array, start: int, n: int) -> float:
    total, squares, plain, product = 0.0, 0.0, 0.0, 1.0
    for i in range(n):
        value, after = scale * z[start + i], scale * z[start + (i + 1) % n]
        if base <= DISCUS:
            total += value**2 * (1e6 if (i == 0) == (base == DISCUS) else 1.0)
        elif base == ELLIPSOID:
            total += value**2 * 1e6 ** (i / max(n - 1, 1))
        elif base in (RASTRIGIN, BI_RASTRIGIN, ACKLEY):
            value *= 2 if base == BI_RASTRIGIN else 1
            total += 1 - math.cos(2 * math.pi * value)
        elif base == SCHWEFEL:
            value += 420.9687462275036
            beyond = max(abs(value) - 500, 0.0)
            folded = min(abs(value), 500.0) - (beyond - 500 * np.floor(beyond / 500))
            wave = math.copysign(1.0, value) * folded * math.sin(math.sqrt(abs(folded)))
            total += 418.9828872724338 - wave + beyond**2 / (1e4 * n)
        elif base == GRIEWANK:
            product *= math.cos(value / math.sqrt(i + 1))
        elif base in (ROSENBROCK, GRIEWANK_ROSENBROCK):
            valley = 100 * ((value + 1) ** 2 - after - 1) ** 2 + value**2
            total += (
                valley * (i < n - 1)
                if base == ROSENBROCK
                else valley**2 / 4000 - math.cos(valley) + 1
            )
        elif base == SCHAFFER_F6:
            pair = value**2 + after**2
            total += 0.5 + (math.sin(math.sqrt(pair)) ** 2 - 0.5) / (1 + pair / 1000) ** 2
        else:
            value -= 1
        squares, plain = squares + value**2, plain + value

    if base == RASTRIGIN:
        return squares + 10 * total
    if base == BI_RASTRIGIN:
        depth = 1 - 1 / (2 * math.sqrt(n + 20) - 8.2)
        apart = 2.5 + math.sqrt(5.25 / depth)
        return min(squares, n + depth * (squares + 2 * apart * plain + n * apart**2)) + 10 * total
    if base == GRIEWANK:
        return 1 + squares / 4000 - product
    if base == ACKLEY:
        return 20 + math.e - 20 * math.exp(-0.2 * math.sqrt(squares / n)) - math.exp(1 - total / n)
    if base >= HAPPY_CAT:
        groove = math.sqrt(abs(squares - n)) if base == HAPPY_CAT else abs(squares**2 - plain**2)
        return math.sqrt(groove) + (squares / 2 + plain) / n + 0.5
    return total
