"""Applied problems, fits and test functions, from their public formulae. Each is 0 at its best."""

from functools import partial

import numpy as np
from scipy.linalg import hilbert
from scipy.optimize import rosen
from scipy.spatial.distance import pdist


def fit(model, inputs, truth):
    """The sum of squares against data that the model made, free of noise."""
    return partial(_squares, model, inputs, model(np.array(truth), inputs))


def _squares(model, inputs, data, x):
    residuals = model(x, inputs) - data
    return residuals @ residuals


def fm_sound(x, t):
    """CEC 2011's first problem."""
    return x[0] * np.sin(x[1] * t + x[2] * np.sin(x[3] * t + x[4] * np.sin(x[5] * t)))


def lennard_jones(x):
    """Six atoms."""
    sixth = (pdist(x.reshape(-1, 3), "sqeuclidean") + 1e-12) ** -3
    return sixth @ (sixth - 2) + 12.712062256809


POWERS = np.vander(np.append(np.linspace(-1, 1, 61), [-1.2, 1.2]), 9)


def chebyshev(x):
    """Storn's problem: a polynomial that stays within 1 on [-1, 1], and rises as T8 outside."""
    values = POWERS @ x
    misses = np.maximum(np.append(np.abs(values[:-2]) - 1, 72.66066 - values[-2:]), 0)
    return misses @ misses


HILBERT, IDENTITY = hilbert(3), np.eye(3)


def inverse_hilbert(x):
    """As in CEC 2019, at order 3."""
    return np.abs(HILBERT @ x.reshape(3, 3) - IDENTITY).sum()


def gaussians(x, t):
    return np.exp(-(((t[:, None] - x[1::3]) / x[2::3]) ** 2)) @ x[::3]


def thomson(x):
    """Seven charges on a sphere."""
    sines, cosines = np.sin(x), np.cos(x)
    places = np.array([sines[::2] * cosines[1::2], sines[::2] * sines[1::2], cosines[::2]])
    return (1 / (pdist(places.T) + 1e-14)).sum() - 14.452977414221


def spread(x):
    """Seven points in a square, as far apart as they can be."""
    return 4 - 2 * 3**0.5 - pdist(x.reshape(-1, 2)).min()


def network(x, inputs):
    """Three softsign units, each with two weights, a bias and a weight out."""
    units = x.reshape(3, 4)
    sums = inputs @ units[:, :3].T
    return sums / (1 + np.abs(sums)) @ units[:, 3]


GRID = np.array([(a, b, 1.0) for a in range(-2, 3) for b in range(-2, 3)])
TEACHER = [1.3, -0.7, 0.4, 1.9, -0.5, -1.8, 1.1, -1.2, 2.1, 0.9, -1.6, 0.8]
TIMES = np.linspace(0, 10, 30)
APPLIED = {
    "FM sound": (
        fit(fm_sound, np.linspace(0, 2 * np.pi, 101), [1, 5, -1.5, 4.8, 2, 4.9]),
        [(-6.4, 6.35)] * 6,
    ),
    "Lennard-Jones": (lennard_jones, [(-2, 2)] * 18),
    "Chebyshev": (chebyshev, [(-512, 512)] * 9),
    "Inverse Hilbert": (inverse_hilbert, [(-512, 512)] * 9),
    "Three Gaussians": (
        fit(gaussians, TIMES, [6.1, 2.3, 0.9, 3.4, 4.6, 1.7, 7.8, 7.9, 0.6]),
        [(0, 10), (0, 10), (0.1, 3)] * 3,
    ),
    "Thomson": (thomson, [(0, np.pi), (0, 2 * np.pi)] * 7),
    "Spread": (spread, [(0, 1)] * 14),
    "Network": (fit(network, GRID, TEACHER), [(-3, 3)] * 12),
}


def branin(x):
    valley = x[1] - 5.1 * x[0] ** 2 / (4 * np.pi**2) + 5 * x[0] / np.pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * np.pi)) * (np.cos(x[0]) + 1)


HARTMANN_DEPTHS = np.array([1, 1.2, 3, 3.2])
HARTMANN_RATES = np.array(
    [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
)
HARTMANN_CENTRES = 1e-4 * np.array(
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
)


def hartmann(x):
    wells = np.exp(-(HARTMANN_RATES * (x - HARTMANN_CENTRES) ** 2).sum(1))
    return 3.322368011415515 - HARTMANN_DEPTHS @ wells


def styblinski_tang(x):
    return (x**4 - 16 * x**2 + 5 * x).sum() / 2 + 39.16616570377142 * len(x)


def powell(x):
    a, b, c, d = x.reshape(-1, 4).T
    return ((a + 10 * b) ** 2 + 5 * (c - d) ** 2 + (b - 2 * c) ** 4 + 10 * (a - d) ** 4).sum()


def zakharov(x):
    weighted = np.arange(1, len(x) + 1) @ x / 2
    return x @ x + weighted**2 + weighted**4


def trid(x):
    return (x - 1) @ (x - 1) - x[1:] @ x[:-1] + len(x) * (len(x) + 4) * (len(x) - 1) / 6


def damped_wave(x, t):
    return x[0] * np.exp(-x[1] * t) * np.cos(x[2] * t + x[3])


def two_decays(x, t):
    return x[0] * np.exp(-x[1] * t) + x[2] * np.exp(-x[3] * t)


def logistic(x, t):
    return x[0] + x[1] / (1 + np.exp(-x[2] * (t - x[3])))


def peak_on_line(x, t):
    return gaussians(x[:3], t) + x[3] + x[4] * t


# The budget, the function and its bounds.
SMOOTH = {
    "Branin": (200, branin, [(-5, 10), (0, 15)]),
    "Rosenbrock-2": (200, rosen, [(-5, 10)] * 2),
    "Hartmann-6": (200, hartmann, [(0, 1)] * 6),
    "Damped wave fit": (
        200,
        fit(damped_wave, TIMES, [2.5, 0.3, 1.7, 0.6]),
        [(0, 6), (0, 2), (0, 4), (-np.pi, np.pi)],
    ),
    "Logistic fit": (
        200,
        fit(logistic, TIMES, [0.7, 4.2, 1.3, 3.9]),
        [(-5, 5), (0, 10), (0, 5), (0, 10)],
    ),
    "Two decays fit": (300, fit(two_decays, TIMES, [3, 1.6, 1.2, 0.2]), [(0, 5), (0, 3)] * 2),
    "Peak fit": (
        300,
        fit(peak_on_line, TIMES, [3.5, 6.2, 1.1, 0.8, -0.15]),
        [(0, 10), (0, 10), (0.1, 3), (-5, 5), (-1, 1)],
    ),
    "Styblinski-Tang-4": (400, styblinski_tang, [(-5, 5)] * 4),
    "Rosenbrock-5": (500, rosen, [(-5, 10)] * 5),
    "Powell-8": (500, powell, [(-4, 5)] * 8),
    "Zakharov-10": (500, zakharov, [(-5, 10)] * 10),
    "Trid-10": (500, trid, [(-100, 100)] * 10),
}
