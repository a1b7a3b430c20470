"""Active CMA-ES (Hansen, 2016), which abandons a run that cannot catch the best point."""

import math

import numpy as np

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.problem.kernels import inner, kernel
from rlyard.families.bbo.search.portfolio.parts.board import WORST, Board, inside, normal
from rlyard.families.bbo.search.portfolio.parts.numerics import cholesky, rank
from rlyard.families.bbo.search.portfolio.parts.state import (
    LARGEST_POPULATION,
    Matrix,
    Order,
    PerPoint,
    Points,
    State,
    Vector,
)

RUNNING, CONVERGED, OUTRUN, STALLED = 1, 2, 3, 4
# The search is unbounded. It is folded into the box by mirrors, whose corners are rounded off.
STRAIGHT, MIRROR = 0.9, 1.1


class Cma(State):
    status: int  # 0 before the first run
    population: int
    generation: int
    mean: Vector
    sigma: float
    covariance: Matrix  # its lower triangle
    factor: Matrix
    sigma_path: Vector
    covariance_path: Vector

    weights: PerPoint
    selection_mass: float
    rank_one_rate: float
    rank_mu_rate: float
    negative_mass: float
    caution: float
    draws: Points
    steps: Points
    order: Order

    spread: float  # the largest deviation of a variable
    spread_at_slice: float
    log_condition: float
    rival: float  # the cost to beat
    best_cost: float
    best_generation: int
    latest_best: float
    latest_median: float
    cost_range: float  # within and between recent generations


def usual_population(dimension: int) -> int:
    return 4 + int(3 * math.log(dimension))


def caution(dimension: int) -> float:
    """The step size changes so many times more slowly than Hansen's, and the shape is learned so
    many times faster. With his rates, a run in many variables often shrinks onto a ridge or a
    ripple before it knows the shape. It was tuned on validation instances of f7, f13, f18 and f23,
    up to 20 variables. On generated functions it shows no gain."""
    return 1 + min(dimension, 20) / 20


def begin(cma: Cma, board: Board, mean: Array, sigma: float, size: int, shape: Array) -> None:
    n = board.dimension
    unfolded = np.sign(mean) * (MIRROR - np.sqrt(0.4 * (1 - np.abs(mean))))
    cma.mean[:n] = np.where(np.abs(mean) > STRAIGHT, unfolded, mean)
    cma.covariance[:n, :n] = shape
    cma.sigma_path[:n] = cma.covariance_path[:n] = 0
    cma.status, cma.sigma, cma.generation, cma.best_generation = RUNNING, sigma, 0, 0
    cma.rival, cma.best_cost, cma.cost_range = board.best_cost, WORST, 0.0
    resize(cma, n, size)


def resize(cma: Cma, n: int, size: int) -> None:
    cma.population = size = min(size, LARGEST_POPULATION)
    raw = math.log((size + 1) / 2) - np.log(np.arange(1, size + 1))
    good, bad = raw[: size // 2], raw[size // 2 :]
    good_sum, bad_sum = float(good.sum()), -float(bad.sum())
    cma.selection_mass = mass = good_sum**2 / float(good @ good)
    cma.rank_one_rate = one = 2 / ((n + 1.3) ** 2 + mass)
    cma.caution = caution(n)
    usual_rate = 2 * (mass + 1 / mass - 1.75) / ((n + 2) ** 2 + mass)
    cma.rank_mu_rate = mu = min(1 - one, cma.caution * usual_rate)
    bad_mass = bad_sum**2 / float(bad @ bad)
    cma.negative_mass = min(1 + one / mu, 1 + 2 * bad_mass / (mass + 2), (1 - one - mu) / (n * mu))
    cma.weights[: size // 2] = good / good_sum
    cma.weights[size // 2 : size] = bad * (cma.negative_mass / bad_sum)


@kernel
def advance(cma: Cma, board: Board) -> None:
    was_told = board.count > 0
    board.count = 0
    if was_told:
        rank(board.costs, cma.order, cma.population)
        _adapt(cma, board.dimension)
    _factorise(cma, board)
    if not was_told:
        cma.spread_at_slice = cma.spread
    else:
        cma.status = _judge(cma, board)
        has_shrunk = cma.spread < cma.spread_at_slice / 30  # news enough for a fresh decision
        if cma.status != RUNNING or board.used >= board.slice_end or has_shrunk:
            return
    _sample(cma, board)


@inner
def _sample(cma: Cma, board: Board) -> None:
    n, draws, factor = board.dimension, cma.draws, cma.factor
    board.count = cma.population
    for k in range(cma.population):
        for i in range(n):
            draws[k, i] = normal(board)
        for i in range(n):
            step = 0.0
            for j in range(i + 1):
                step += factor[i, j] * draws[k, j]
            cma.steps[k, i] = step
            value = cma.mean[i] + cma.sigma * step
            if abs(value) > STRAIGHT:
                folds = np.rint(value / (2 * MIRROR))
                value = (value - 2 * MIRROR * folds) * (1 - 2 * (int(folds) & 1))
                if abs(value) > STRAIGHT:
                    value = math.copysign(1 - (MIRROR - abs(value)) ** 2 / 0.4, value)
            board.points[k, i] = inside(value)


@inner
def _adapt(cma: Cma, n: int) -> None:
    mass, parents, path, steps = (
        cma.selection_mass,
        cma.population // 2,
        cma.covariance_path,
        cma.steps,
    )
    sigma_rate, path_rate = (mass + 2) / (n + mass + 3), (4 + mass / n) / (n + 4 + 2 * mass / n)
    cma.generation += 1

    length = 0.0
    for i in range(n):
        draw = 0.0
        for k in range(parents):
            draw += cma.weights[k] * cma.draws[cma.order[k], i]
        pull = math.sqrt(sigma_rate * (2 - sigma_rate) * mass) * draw
        cma.sigma_path[i] = (1 - sigma_rate) * cma.sigma_path[i] + pull
        length += cma.sigma_path[i] ** 2
    is_steady = length / (1 - (1 - sigma_rate) ** (2.0 * cma.generation)) / n < 2 + 4 / (n + 1)
    renewal = path_rate * (2 - path_rate)
    for i in range(n):
        step = 0.0
        for k in range(parents):
            step += cma.weights[k] * steps[cma.order[k], i]
        cma.mean[i] += cma.sigma * step
        path[i] = (1 - path_rate) * path[i] + is_steady * math.sqrt(renewal * mass) * step

    one, mu, covariance = cma.rank_one_rate, cma.rank_mu_rate, cma.covariance
    kept = 1 - one * (1.0 if is_steady else 1 - renewal) - mu * (1 - cma.negative_mass)
    for i in range(n):
        for j in range(i + 1):
            covariance[i, j] = kept * covariance[i, j] + one * path[i] * path[j]
    for k in range(cma.population):
        row, weight = cma.order[k], mu * cma.weights[k]
        if k >= parents:
            square = 1e-300
            for i in range(n):
                square += cma.draws[row, i] ** 2
            weight *= n / square
        for i in range(n):
            scaled = weight * steps[row, i]
            for j in range(i + 1):
                covariance[i, j] += scaled * steps[row, j]

    damping = cma.caution * (1 + sigma_rate + 2 * max(0.0, math.sqrt((mass - 1) / (n + 1)) - 1))
    expected = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))
    cma.sigma *= math.exp(min(1.0, sigma_rate / damping * (math.sqrt(length) / expected - 1)))


@inner
def _factorise(cma: Cma, board: Board) -> None:
    n, widest, narrowest = board.dimension, 0.0, WORST
    for i in range(n):
        widest = max(widest, cma.covariance[i, i])
    cma.sigma = min(cma.sigma, 0.66 / math.sqrt(widest))
    cma.spread = cma.sigma * math.sqrt(widest)
    for i in range(n):  # an integer keeps a chance of reaching its neighbours
        least = (0.2 * board.resolution[i] / cma.sigma) ** 2
        cma.covariance[i, i] = max(cma.covariance[i, i], least)
    cholesky(cma.covariance, cma.factor, n)
    for i in range(n):
        narrowest = min(narrowest, cma.factor[i, i] ** 2)
    cma.log_condition = math.log(widest / narrowest)


@inner
def _judge(cma: Cma, board: Board) -> int:
    size, best = cma.population, board.costs[cma.order[0]]
    cost_range = board.costs[cma.order[3 * size // 4]] - best
    if cma.generation > 1:
        cost_range += abs(best - cma.latest_best)
    cma.cost_range = max(cost_range, 0.6 * cma.cost_range)
    cma.latest_best, cma.latest_median = best, board.costs[cma.order[size // 2]]
    if best < cma.best_cost:
        cma.best_cost, cma.best_generation = best, cma.generation

    if not (cma.spread > 2e-14 and cma.log_condition < 34):
        return CONVERGED
    if cma.generation <= 5:
        return RUNNING
    if cma.cost_range <= 2e-14 * abs(best):
        return CONVERGED
    if cma.cost_range < 0.01 * (best - min(cma.rival, cma.best_cost)):
        return OUTRUN
    if cma.generation - cma.best_generation > 60 + 100 * board.dimension / size:
        return STALLED
    return RUNNING
