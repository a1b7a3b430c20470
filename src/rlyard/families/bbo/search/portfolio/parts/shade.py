"""L-SHADE (Tanabe and Fukunaga, 2014). With a low crossover rate it suits separable functions."""

import math
from typing import Annotated

import numpy as np

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.problem.kernels import inner, kernel
from rlyard.families.bbo.search.portfolio.parts.board import Board, normal, uniform
from rlyard.families.bbo.search.portfolio.parts.numerics import rank
from rlyard.families.bbo.search.portfolio.parts.state import Order, PerPoint, Points, State

MEMORY = 6
ARCHIVE = 1.4  # in populations
MOST_MEMBERS = 100  # with its archive, it has to fit in `members`


class Shade(State):
    is_running: bool
    generation: int
    began_at: int
    first_size: int
    size: int
    archived: int
    members: Points  # the population, and from row `first_size` on the archive
    costs: PerPoint
    order: Order  # the rows of the living, best first

    highest_rate: float
    scales: PerPoint
    rates: PerPoint
    remembered_scales: Annotated[Array, np.float64, MEMORY]
    remembered_rates: Annotated[Array, np.float64, MEMORY]
    slot: int
    success: float  # the recent share of trials that won


def begin(shade: Shade, board: Board, size: int, rate: float, highest_rate: float) -> None:
    shade.size = shade.first_size = min(size, MOST_MEMBERS)
    shade.is_running, shade.began_at, shade.highest_rate = True, board.used, highest_rate
    shade.generation = shade.archived = 0
    shade.remembered_scales[:], shade.remembered_rates[:], shade.success = 0.5, rate, 0.0


@kernel
def advance(shade: Shade, board: Board) -> None:
    if board.count:
        _select(shade, board)
        _shrink(shade, board)
        board.count = 0
        if not shade.is_running or board.used >= board.slice_end:
            return
    board.count = shade.size
    for k in range(shade.size):
        if shade.generation:
            _breed(shade, board, k)
        else:
            for i in range(board.dimension):
                board.points[k, i] = 2 * uniform(board) - 1


@inner
def _breed(shade: Shade, board: Board, k: int) -> None:
    """Current-to-pbest/1 with an archive, and binomial crossover."""
    size, members, slot = shade.size, shade.members, int(uniform(board) * MEMORY)
    rate = min(shade.highest_rate, max(0.0, shade.remembered_rates[slot] + 0.1 * normal(board)))
    scale = 0.0
    while scale <= 0:
        cauchy = math.tan(math.pi * (uniform(board) - 0.5))
        scale = min(1.0, shade.remembered_scales[slot] + 0.1 * cauchy)
    shade.scales[k], shade.rates[k] = scale, rate

    plus = minus = k
    while plus == k:
        plus = int(uniform(board) * size)
    while minus in (k, plus):
        minus = int(uniform(board) * (size + shade.archived))
    minus = shade.order[minus] if minus < size else shade.first_size + minus - size
    own, plus = shade.order[k], shade.order[plus]
    elite = shade.order[int(uniform(board) * max(2.0, 0.11 * size))]
    forced = int(uniform(board) * board.dimension)
    for i in range(board.dimension):
        value = members[own, i]
        if i == forced or uniform(board) < rate:
            value += scale * (members[elite, i] - value + members[plus, i] - members[minus, i])
            if abs(value) > 1:
                value = (members[own, i] + math.copysign(1.0, value)) / 2
        board.points[k, i] = value


@inner
def _select(shade: Shade, board: Board) -> None:
    wins, scales, square_scales, rates, square_rates = 0, 0.0, 0.0, 0.0, 0.0
    for k in range(shade.size):
        row = shade.order[k] if shade.generation else k
        gain = shade.costs[row] - board.costs[k] if shade.generation else 0.0
        if gain > 0:
            wins += 1
            scales += gain * shade.scales[k]
            square_scales += gain * shade.scales[k] ** 2
            rates += gain * shade.rates[k]
            square_rates += gain * shade.rates[k] ** 2
            place = shade.archived
            if place < int(ARCHIVE * shade.size):
                shade.archived += 1
            else:
                place = int(uniform(board) * place)
            for i in range(board.dimension):
                shade.members[shade.first_size + place, i] = shade.members[row, i]
        if gain >= 0:
            shade.costs[row] = board.costs[k]
            for i in range(board.dimension):
                shade.members[row, i] = board.points[k, i]
    shade.generation += 1
    shade.success = 0.7 * shade.success + 0.3 * wins / shade.size
    if scales > 0:
        shade.remembered_scales[shade.slot] = square_scales / scales
        shade.remembered_rates[shade.slot] = square_rates / rates if rates > 0 else 0.0
        shade.slot = (shade.slot + 1) % MEMORY


@inner
def _shrink(shade: Shade, board: Board) -> None:
    """The population falls steadily, to 4 at the end of the budget."""
    rank(shade.costs, shade.order, shade.first_size)
    done = (board.used - shade.began_at) / (board.budget - shade.began_at)
    size = max(4, min(shade.size, int(shade.first_size + (4 - shade.first_size) * done + 0.5)))
    for k in range(size, shade.size):
        shade.costs[shade.order[k]] = np.inf
    shade.size, shade.archived = size, min(shade.archived, int(ARCHIVE * size))
    best, worst = shade.costs[shade.order[0]], shade.costs[shade.order[size - 1]]
    shade.is_running = worst - best > 1e-13 * abs(best)
