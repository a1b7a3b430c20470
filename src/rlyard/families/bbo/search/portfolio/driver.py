"""Plays a training episode on a compiled function, returning to Python only between slices.

It stands where a caller of ask and tell would: it counts the evaluations, refuses points outside
the box, and shows the portfolio nothing but costs. Scoring goes through the checker instead.
"""

import numpy as np

from rlyard.contract import InvalidAnswer
from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.problem.functions import fill_errors
from rlyard.families.bbo.problem.kernels import Landscape, kernel
from rlyard.families.bbo.problem.runs import FINAL_TARGET, Trace
from rlyard.families.bbo.search.portfolio.parts import bfgs, cma, shade, sweep, trust
from rlyard.families.bbo.search.portfolio.parts.board import Board, take_costs
from rlyard.families.bbo.search.portfolio.parts.quadratic import Quadratic
from rlyard.families.bbo.search.portfolio.portfolio import Part, Portfolio
from rlyard.families.bbo.search.portfolio.search import Controller, next_slice

OUT_OF_BOUNDS = -1


def drive(land: Landscape, budget: int, controller: Controller, rng: np.random.Generator) -> Trace:
    """Until the budget is spent or the final target reached."""
    portfolio, used = Portfolio(land.dimension, budget, rng), 0
    errors, work = np.empty(budget), np.empty((2, land.dimension))
    costs = np.empty_like(portfolio.board.costs)
    points = np.empty((len(costs), land.dimension))
    while True:
        states = (portfolio.trust, portfolio.model, portfolio.bfgs, portfolio.sweep, portfolio.cma)
        records = [state.record for state in (portfolio.board, *states, portfolio.shade)]
        part = int(portfolio.part)
        used, is_over = _run_slice(land, errors, used, points, costs, work, part, *records)
        if used == OUT_OF_BOUNDS:
            raise InvalidAnswer("asked for a point outside the bounds")
        if is_over:
            return Trace.from_errors(errors[:used])
        next_slice(portfolio, controller)


@kernel
def _run_slice(
    land: Landscape,
    errors: Array,
    used: int,
    points: Array,
    costs: Array,
    work: Array,
    part: int,
    board: Board,
    trust_state: trust.Trust,
    model: Quadratic,
    bfgs_state: bfgs.Bfgs,
    sweep_state: sweep.Sweep,
    cma_state: cma.Cma,
    shade_state: shade.Shade,
) -> tuple[int, bool]:
    while board.count:
        count = min(board.count, len(errors) - used)
        for k in range(count):
            for i in range(work.shape[1]):
                if not abs(board.points[k, i]) <= 1:
                    return OUT_OF_BOUNDS, True
                points[k, i] = land.half_width * board.points[k, i]
        least = fill_errors(land, points, errors[used : used + count], work)
        for k in range(count):
            costs[k] = errors[used + k] + land.optimum
        used += count
        if least <= FINAL_TARGET or used == len(errors):
            return used, True
        take_costs(board, costs[:count])
        if part == Part.CMA:
            cma.advance(cma_state, board)
        elif part == Part.TRUST:
            trust.advance(trust_state, model, board)
        elif part == Part.BFGS:
            bfgs.advance(bfgs_state, board)
        elif part == Part.SWEEP:
            sweep.advance(sweep_state, board)
        elif part == Part.SHADE:
            shade.advance(shade_state, board)
        else:
            board.count = 0
    return used, False
