"""A quadratic model of the costs near a centre, and the metric in which it is fitted.

Each fit changes the model as little as the remembered points allow (Powell, 2004). The change is
measured in coordinates that make the model's Hessian round, so narrow valleys are learned as
quickly as wide ones.
"""

import math
from typing import Annotated

import numpy as np

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.problem.kernels import inner
from rlyard.families.bbo.search.portfolio.parts.numerics import cholesky, dot, solve_lower
from rlyard.families.bbo.search.portfolio.parts.state import State

MODEL_VARIABLES = 12  # beyond which BFGS does better, on the points that a fit can afford
MODEL_POINTS = 80  # a fit's work grows with their cube
# These, and those of trust.py, were tuned on generated functions.
SLOPE_FREEDOM, CUBIC = 500, 0.015  # how freely a fit changes these terms, beside the Hessian
NOISE = 2e-6  # lets a fit miss the farthest points a little
MOST_GROWTH, MOST_SHRINKAGE = 0.22, 0.55  # of the whole Hessian in one fit
ROUNDING = 0.3  # how far one change of coordinates goes

Short = Annotated[Array, np.float64, MODEL_VARIABLES]
Square = Annotated[Array, np.float64, MODEL_VARIABLES, MODEL_VARIABLES]
PerOffset = Annotated[Array, np.float64, MODEL_POINTS]


class Quadratic(State):
    """An offset u stands for the point centre + axes @ u."""

    dimension: int
    centre: Short
    cost: float
    axes: Square
    radius: float  # within which the model is trusted
    gradient: Short
    hessian: Square

    size: int
    capacity: int
    offsets: Annotated[Array, np.float64, MODEL_POINTS, MODEL_VARIABLES]
    columns: Annotated[Array, np.float64, MODEL_VARIABLES, MODEL_POINTS]  # the same, transposed
    costs: PerOffset
    factor: Annotated[Array, np.float64, MODEL_POINTS, MODEL_POINTS]  # of their Gram matrix
    weights: PerOffset
    bends: PerOffset
    scratch: Square
    sensitivities: Annotated[Array, np.float64, MODEL_VARIABLES, MODEL_POINTS]


@inner
def bend(model: Quadratic, offset: Array) -> float:
    """The second-order term of the model."""
    total = 0.0
    for i in range(model.dimension):
        for j in range(model.dimension):
            total += offset[i] * model.hessian[i, j] * offset[j]
    return total / 2


@inner
def remember(model: Quadratic, offset: Array, cost: float) -> None:
    """When the memory is full, the farthest point gives way."""
    n, row = model.dimension, model.size
    if row < model.capacity:
        model.size += 1
    else:
        farthest = -1.0
        for k in range(model.size):
            distance = dot(model.offsets[k], model.offsets[k], n)
            if k == 0 or distance > farthest:
                row, farthest = k, distance
    model.costs[row] = cost
    for i in range(n):
        model.offsets[row, i] = offset[i]


@inner
def recentre(model: Quadratic) -> None:
    """The best remembered point changes places with the centre, if it is better."""
    n, best, shift = model.dimension, 0, model.scratch[0]
    for k in range(model.size):
        if model.costs[k] < model.costs[best]:
            best = k
    if not (model.size and model.costs[best] < model.cost):
        return
    model.cost, model.costs[best] = model.costs[best], model.cost
    for i in range(n):
        shift[i], model.offsets[best, i] = model.offsets[best, i], 0.0
    for i in range(n):
        model.centre[i] += dot(model.axes[i], shift, n)
        model.gradient[i] += dot(model.hessian[i], shift, n)
        for k in range(model.size):
            model.offsets[k, i] -= shift[i]


@inner
def _fill_gram(model: Quadratic) -> None:
    """Each inner loop runs over the points, and over whole eights of them, to be vectorised."""
    factor, columns, unit = model.factor, model.columns, 1 / model.radius**2
    for k in range(model.size):
        width = (k + 8) & ~7
        for other in range(width):
            factor[k, other] = 0.0
        for i in range(0, model.dimension, 2):
            first, second = unit * columns[i, k], unit * columns[i + 1, k]
            for other in range(width):
                factor[k, other] += first * columns[i, other] + second * columns[i + 1, other]
        noise = NOISE * factor[k, k] ** 3 + 1e-100
        for other in range(width):
            overlap = factor[k, other]
            factor[k, other] = overlap * (SLOPE_FREEDOM + overlap * (1 + CUBIC * overlap))
        factor[k, k] = factor[k, k] * (1 + 1e-13) + noise


@inner
def fit(model: Quadratic) -> None:
    n, size, columns, factor = model.dimension, model.size, model.columns, model.factor
    weights, bends, unit = model.weights, model.bends, 1 / model.radius**2
    for k in range(size):
        bends[k], weights[k] = 0.0, model.costs[k] - model.cost
        for i in range(n):
            columns[i, k] = model.offsets[k, i]
            weights[k] -= model.gradient[i] * columns[i, k]
    for i in range(n):
        for j in range(i + 1):
            entry = model.hessian[i, j] * (0.5 if i == j else 1.0)
            for k in range(size):
                bends[k] += entry * columns[i, k] * columns[j, k]
    for k in range(size):
        weights[k] -= bends[k]
    _fill_gram(model)
    cholesky(factor, factor, size)
    solve_lower(factor, weights, size)

    # First the old Hessian is scaled as a whole, so one from a steeper place is soon forgotten.
    solve_lower(factor, bends, size)
    growth = dot(bends, weights, size) / (dot(bends, bends, size) + 1e-300)
    growth = min(MOST_GROWTH, max(-MOST_SHRINKAGE, growth))
    for k in range(size):
        weights[k] -= growth * bends[k]

    for k in range(size - 1, -1, -1):
        weight = weights[k] / factor[k, k]
        for other in range(k):
            weights[other] -= weight * factor[k, other]
        weights[k] = weight * unit
    for i in range(n):
        model.gradient[i] += SLOPE_FREEDOM * dot(weights, columns[i], size)
        for j in range(i + 1):
            pull = 0.0
            for k in range(size):
                pull += weights[k] * columns[i, k] * columns[j, k]
            entry = (1 + growth) * model.hessian[i, j] + 2 * unit * pull
            model.hessian[i, j] = model.hessian[j, i] = entry


@inner
def least_known(model: Quadratic, direction: Array) -> float:
    """Turns `direction` to where the last fit left the slope most in doubt, at length 1.
    Returns that doubt, which is about 1 when points lie all around at the radius."""
    n, size, rows, image = model.dimension, model.size, model.sensitivities, model.weights
    for i in range(n):
        for k in range(size):
            rows[i, k] = SLOPE_FREEDOM * model.offsets[k, i] / model.radius
        solve_lower(model.factor, rows[i], size)
    doubt = 0.0
    for _ in range(4):  # power iteration
        for k in range(size):
            image[k] = 0.0
            for i in range(n):
                image[k] += rows[i, k] * direction[i]
        for i in range(n):
            direction[i] = SLOPE_FREEDOM * direction[i] - dot(rows[i], image, size)
        doubt = math.sqrt(dot(direction, direction, n))
        for i in range(n):
            direction[i] /= doubt
    return doubt


@inner
def round_off(model: Quadratic) -> None:
    """Changes coordinates, keeping volumes, so that the Hessian H comes closer to a multiple of
    the identity. The new metric is I + c H^2, which is positive whatever H's signs."""
    n, hessian, metric = model.dimension, model.hessian, model.scratch
    total = 0.0
    for i in range(n):
        total += dot(hessian[i], hessian[i], n)
    if not 1e-280 < total < 1e280:
        return
    for i in range(n):
        for j in range(i + 1):
            metric[i, j] = (i == j) + ROUNDING * n * dot(hessian[i], hessian[j], n) / total
    cholesky(metric, metric, n)
    volume = 1.0
    for i in range(n):
        volume *= metric[i, i]
    shrink = volume ** (-1 / n)
    for i in range(n):
        for j in range(i + 1):
            metric[i, j] *= shrink

    solve_lower(metric, model.gradient, n)
    for i in range(n):
        solve_lower(metric, model.axes[i], n)
        solve_lower(metric, hessian[i], n)
    for i in range(n):
        for j in range(i):
            hessian[i, j], hessian[j, i] = hessian[j, i], hessian[i, j]
    for i in range(n):
        solve_lower(metric, hessian[i], n)
    for k in range(model.size):
        for i in range(n):
            total = 0.0
            for j in range(i, n):
                total += metric[j, i] * model.offsets[k, j]
            model.offsets[k, i] = total
