"""What the parts share: the points that wait for their costs, the best so far, and chance."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.problem.kernels import inner, kernel
from rlyard.families.bbo.search.portfolio.parts.state import PerPoint, Points, State, Vector

FAILED = 1e250  # a cost above this can be ranked, but says nothing about slopes
WORST = 1e300
COARSE = 2e-3  # searches that need smoothness hold still an integer whose step is wider
FIRST_COSTS = 5


class Board(State):
    dimension: int
    budget: int
    used: int
    slice_end: int  # the part that is running pauses once this many evaluations are used
    resolution: Vector  # the width of an integer's step, or 0

    count: int  # of the points that wait
    points: Points
    costs: PerPoint

    best: Vector
    best_cost: float
    found_at: int
    slice_best: float  # the least cost of this slice
    first_costs: Annotated[Array, np.float64, FIRST_COSTS]  # that did not fail; they set a scale
    first_count: int

    random: Annotated[NDArray[np.uint64], np.uint64, 1]
    spare_normal: float


@kernel
def take_costs(board: Board, costs: Array) -> None:
    for k in range(len(costs)):
        cost = costs[k] if abs(costs[k]) < WORST else WORST
        board.costs[k] = cost
        board.used += 1
        board.slice_best = min(board.slice_best, cost)
        if board.first_count < FIRST_COSTS and cost < FAILED:
            board.first_costs[board.first_count] = cost
            board.first_count += 1
        if cost < board.best_cost:
            board.best_cost, board.found_at = cost, board.used
            for i in range(board.dimension):
                board.best[i] = board.points[k, i]


@inner
def inside(value: float) -> float:
    """The nearest value in [-1, 1]. Overflowing costs can lead to NaN, which becomes 0."""
    return min(1.0, max(-1.0, value)) if value == value else 0.0


@inner
def add_point(board: Board, point: Array) -> int:
    """Returns its row."""
    row = board.count
    for i in range(board.dimension):
        board.points[row, i] = inside(point[i])
    board.count += 1
    return row


@inner
def uniform(board: Board) -> float:
    """SplitMix64 (Steele et al., 2014). NumPy's generators are slow to hand to a kernel."""
    board.random[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = board.random[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@inner
def normal(board: Board) -> float:
    """Marsaglia's polar method, which makes two at a time."""
    if board.spare_normal:
        spare, board.spare_normal = board.spare_normal, 0.0
        return spare
    while True:
        x, y = 2 * uniform(board) - 1, 2 * uniform(board) - 1
        square = x * x + y * y
        if 0 < square < 1:
            factor = math.sqrt(-2 * math.log(square) / square)
            board.spare_normal = y * factor
            return x * factor
