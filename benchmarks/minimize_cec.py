"""The study's CEC 2021 instances for one point at a time, at which torch is ten times too slow."""

import math

import numpy as np
import torch

from rlyard.families.bbo.problems import cec


def bent_cigar(z):
    return z[0] ** 2 + 1e6 * (z[1:] @ z[1:])


def discus(z):
    return 1e6 * z[0] ** 2 + z[1:] @ z[1:]


def ellipsoid(z):
    return (z * z) @ 1e6 ** (np.arange(len(z)) / max(1, len(z) - 1))


def rastrigin(z):
    return z @ z + 10 * (len(z) - np.cos(2 * math.pi * z).sum())


def bi_rastrigin(z):
    z, depth = 2 * z, 1 - 1 / (2 * math.sqrt(len(z) + 20) - 8.2)
    other = z + 2.5 + math.sqrt(5.25 / depth)
    return rastrigin(z) + min(0, len(z) + depth * (other @ other) - z @ z)


def schwefel(z):
    total = 418.9828872724338 * len(z)
    for value in (z + 420.9687462275036).tolist():
        beyond = max(0, abs(value) - 500)
        folded = min(abs(value), 500) - beyond % 500
        total += beyond**2 / (1e4 * len(z)) - math.copysign(folded, value) * math.sin(folded**0.5)
    return total


def griewank(z):
    return 1 + z @ z / 4000 - np.cos(z / np.sqrt(np.arange(1, len(z) + 1))).prod()


def ackley(z):
    waves = np.cos(2 * math.pi * z).sum() / len(z)
    return 20 + math.e - 20 * math.exp(-0.2 * math.sqrt(z @ z / len(z))) - math.exp(waves)


def _valley(z):
    return 100 * ((z[:-1] + 1) ** 2 - z[1:] - 1) ** 2 + z[:-1] ** 2


def rosenbrock(z):
    return _valley(z).sum()


def griewank_rosenbrock(z):
    terms = _valley(np.append(z, z[0]))
    return terms @ terms / 4000 - np.cos(terms).sum() + len(z)


def schaffer_f6(z):
    squares = (z * z).tolist()
    pairs = [a + b for a, b in zip(squares, squares[1:] + squares[:1], strict=True)]
    return sum(0.5 + (math.sin(pair**0.5) ** 2 - 0.5) / (1 + pair / 1000) ** 2 for pair in pairs)


def happy_cat(z):
    length, total = (z - 1) @ (z - 1), z.sum() - len(z)
    return abs(length - len(z)) ** 0.25 + (length / 2 + total) / len(z) + 0.5


def hgbat(z):
    length, total = (z - 1) @ (z - 1), z.sum() - len(z)
    return abs(length**2 - total**2) ** 0.5 + (length / 2 + total) / len(z) + 0.5


def cec_error(number, instance, dimension):
    study = cec.CecInstances(number, [instance], dimension, "cpu")
    shifts, rotations = study.shifts[:, 0].numpy(), study.rotations[:, 0].numpy()
    levels = study.levels.numpy().ravel()
    parts = [
        (globals()[base.__name__], cec._SCALES.get(base, 1), amount)
        for base, amount in (cec.HYBRIDS | cec.COMPOSITIONS)[number]
    ]
    starts = np.cumsum([0] + [math.floor(share * dimension + 0.5) for *_, share in parts[:-1]])
    pieces = list(map(slice, starts, [*starts[1:], dimension]))
    widths = 2 * dimension * (10 * np.arange(1, len(parts) + 1)) ** 2

    def error(x):
        z = ((x - shifts) @ rotations)[:, 0]
        if number in cec.HYBRIDS:
            return sum(f(scale * z[0, at]) for (f, scale, _), at in zip(parts, pieces, strict=True))
        values = [factor * f(scale * row) for (f, scale, factor), row in zip(parts, z, strict=True)]
        squares = (z * z).sum(1) + 1e-300
        weights = np.exp(-squares / widths) / np.sqrt(squares)
        return weights @ (levels + values) / weights.sum()

    points = np.random.default_rng(0).uniform(-100, 100, (20, dimension))
    points[:5] = shifts[0] + points[:5] / 100
    np.testing.assert_allclose(list(map(error, points)), study(torch.tensor(points)[None])[0])
    return error
