"""One pass over the variables from the best point: a grid on each line, then parabolas in its
deepest dips. On the way it measures how many dips a line has, and whether variables interact."""

from typing import Annotated

import numpy as np

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.problem.kernels import inner, kernel
from rlyard.families.bbo.search.portfolio.parts.board import (
    WORST,
    Board,
    add_point,
    inside,
    uniform,
)
from rlyard.families.bbo.search.portfolio.parts.numerics import rank, vertex
from rlyard.families.bbo.search.portfolio.parts.state import Order, PerPoint, State

DIPS = 3  # that are refined on a line
ROUNDS, ROUNDS_IF_BEHIND = 9, 3
LEFT, MIDDLE, RIGHT = range(3)


class Sweep(State):
    grid: int  # points across the box, and as many near the best point
    lines: int  # that are done
    variable: int
    round: int  # of parabolas; 0 while the grid is out
    origin: float
    origin_cost: float
    places: PerPoint
    costs: PerPoint
    depths: PerPoint
    order: Order
    by_depth: Order
    dips: int
    brackets: Annotated[Array, np.float64, DIPS, 3]
    bracket_costs: Annotated[Array, np.float64, DIPS, 3]

    # One move on the line before. If variables do not interact, its effect is the same here.
    probe_variable: int
    probe_place: float
    probe_cost: float

    dips_per_line: float
    interaction: float
    far_moves: float  # the share of lines on which the best point jumped


def begin(sweep: Sweep, variable: int, grid: int) -> None:
    sweep.grid, sweep.variable, sweep.lines = grid, variable, 0
    sweep.dips_per_line = sweep.interaction = sweep.far_moves = 0.0


@kernel
def advance(sweep: Sweep, board: Board) -> None:
    if board.count:
        if sweep.round:
            _narrow(sweep, board)
        else:
            _find_dips(sweep, board)
        board.count = 0
        sweep.round += 1
        _ask_vertices(sweep, board)
        if board.count:
            return
        sweep.far_moves += (abs(board.best[sweep.variable] - sweep.origin) > 0.02) / board.dimension
        sweep.variable = (sweep.variable + 1) % board.dimension
        sweep.lines += 1
    if sweep.lines < board.dimension:
        _ask_grid(sweep, board)


@inner
def _ask_grid(sweep: Sweep, board: Board) -> None:
    i, grid, step = sweep.variable, sweep.grid, board.resolution[sweep.variable]
    sweep.round, sweep.origin, sweep.origin_cost = 0, board.best[i], board.best_cost
    offset, reach = uniform(board), max(0.1 + 0.2 * uniform(board), step * grid / 2)
    for half_width in (2.0, reach):
        low, high = max(-1.0, sweep.origin - half_width), min(1.0, sweep.origin + half_width)
        size = min(grid, int((high - low) / step) + 1) if step else grid
        for k in range(size):
            row = add_point(board, board.best)
            board.points[row, i] = inside(low + (high - low) * (k + offset) / size)
        if step * grid > 2:  # that was every value of the integer
            break
    if sweep.lines:
        row = add_point(board, board.points[int(uniform(board) * board.count)])
        board.points[row, sweep.probe_variable] = sweep.probe_place


@inner
def _find_dips(sweep: Sweep, board: Board) -> None:
    i, size = sweep.variable, board.count - (sweep.lines > 0)
    places, costs, order = sweep.places, sweep.costs, sweep.order
    for k in range(size):
        places[k], costs[k] = board.points[k, i], board.costs[k]
        if sweep.lines and places[k] == board.points[size, i]:
            here, before = costs[k] - sweep.origin_cost, sweep.probe_cost - sweep.origin_cost
            surprise = abs(board.costs[size] - costs[k] - before)
            share = surprise / (abs(here) + abs(before) + 1e-300)
            sweep.interaction += min(1.0, share) / (board.dimension - 1)
    chosen = int(uniform(board) * size)
    sweep.probe_variable, sweep.probe_place, sweep.probe_cost = i, places[chosen], costs[chosen]

    places[size], costs[size] = sweep.origin, sweep.origin_cost
    rank(places, order, size + 1)
    found = 0
    for k in range(size + 1):
        cost = costs[order[k]]
        is_dip = (k == 0 or cost < costs[order[k - 1]]) and (
            k == size or cost <= costs[order[k + 1]]
        )
        sweep.depths[k] = cost if is_dip else 2 * WORST
        found += is_dip
    sweep.dips_per_line += found / board.dimension
    rank(sweep.depths, sweep.by_depth, size + 1)
    sweep.dips = min(found, DIPS)
    for dip in range(sweep.dips):
        for side in range(3):
            k = sweep.by_depth[dip] + side - 1
            if 0 <= k <= size:
                place, cost = places[order[k]], costs[order[k]]
            else:  # beyond the grid lies the bound, whose cost is not known yet
                place, cost = side - 1.0, np.inf
            sweep.brackets[dip, side], sweep.bracket_costs[dip, side] = place, cost


@inner
def _ask_vertices(sweep: Sweep, board: Board) -> None:
    """One point for each dip that is still worth it. Those dips move to the front."""
    for dip in range(sweep.dips):
        places, costs = sweep.brackets[dip], sweep.bracket_costs[dip]
        rounds = ROUNDS_IF_BEHIND if costs[MIDDLE] > board.best_cost else ROUNDS
        if max(costs[LEFT], costs[RIGHT]) == np.inf:
            place = places[LEFT] if costs[LEFT] == np.inf else places[RIGHT]
        else:
            rises = costs[LEFT] - costs[MIDDLE], costs[RIGHT] - costs[MIDDLE]
            place = vertex(places[LEFT], places[MIDDLE], places[RIGHT], rises[0], rises[1])
        if (
            sweep.round <= rounds
            and abs(place - places[MIDDLE]) > board.resolution[sweep.variable] / 2
        ):
            row = add_point(board, board.best)
            board.points[row, sweep.variable] = inside(place)
            for side in range(3):
                sweep.brackets[row, side], sweep.bracket_costs[row, side] = (
                    places[side],
                    costs[side],
                )
    sweep.dips = board.count


@inner
def _narrow(sweep: Sweep, board: Board) -> None:
    for dip in range(sweep.dips):
        places, costs = sweep.brackets[dip], sweep.bracket_costs[dip]
        place, cost = board.points[dip, sweep.variable], board.costs[dip]
        side = LEFT if place < places[MIDDLE] else RIGHT
        if cost < costs[MIDDLE]:
            places[RIGHT - side], costs[RIGHT - side] = places[MIDDLE], costs[MIDDLE]
            side = MIDDLE
        places[side], costs[side] = place, cost
