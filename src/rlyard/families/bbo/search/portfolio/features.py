"""What the learned controller sees. Shifting or scaling the costs changes none of it, and none
needs the optimum. Most entries lie between -2 and 2."""

import math

import numpy as np
from numpy.typing import NDArray

from rlyard.families.bbo.search.portfolio.actions import Action
from rlyard.families.bbo.search.portfolio.parts import cma
from rlyard.families.bbo.search.portfolio.portfolio import Part, Portfolio

FEATURES = 132


def observe(portfolio: Portfolio) -> NDArray[np.float32]:
    values = [
        *_progress(portfolio),
        *_accounts(portfolio),
        *_local_searches(portfolio),
        *_cma(portfolio),
        *_shade(portfolio),
    ]
    # fmin and fmax also do away with NaN, which overflowing costs can cause.
    return np.fmax(np.fmin(values, 4.0), -4.0).astype(np.float32)


def _decades(ratio: float, depth: int) -> float:
    """1 for a ratio of 1, falling to -1 at 10^-depth and below."""
    return 1 + 2 * max(-depth, min(2, math.log10(ratio))) / depth if ratio > 0 else -1.0


def _progress(portfolio: Portfolio) -> list[float]:
    n, budget, used = portfolio.dimension, portfolio.budget, portfolio.board.used
    last = [0.0] * len(Action)
    if portfolio.action is not None:
        last[portfolio.action] = 1.0
    cost = portfolio.board.best_cost
    return [
        2 * used / budget - 1,
        math.log10(used / n) / 2 - 1,
        math.log10((budget - used + 1) / n) - 2.5,
        2 * math.log10(min(n, 30) / 10),  # it is not trained on more
        *last,
        _decades(portfolio.gain / portfolio.scale, 12),
        portfolio.gain > 0,
        _decades(portfolio.move, 8),
        math.log10(1 + (used - portfolio.slice_start) / n) - 1.5,
        3 * (used - portfolio.board.found_at) / budget,
        3 * (used - portfolio.jumped_at) / budget,
        min(portfolio.rediscoveries, 3) / 2,
        *(
            portfolio.exhausted.get(a) == cost
            for a in (Action.MODEL, Action.BFGS, Action.CMA_HANDED)
        ),
    ]


def _accounts(portfolio: Portfolio) -> list[float]:
    """For each way to start a part: its share of the budget, how far behind it ended, its gain."""
    values: list[float] = []
    cost, scale = portfolio.board.best_cost, portfolio.scale
    for account in portfolio.accounts:
        if account.spent:
            behind = _decades((account.result - cost) / scale, 6)
            gain = 1 + _decades(account.gain / scale, 8)
            values += (
                math.log2(1 + account.runs) / 2,
                2 * account.spent / portfolio.budget,
                behind,
                gain,
            )
        else:
            values += (0.0, 0.0, 0.0, 0.0)
    return values


def _local_searches(portfolio: Portfolio) -> list[float]:
    trust, bfgs, sweep, n = portfolio.trust, portfolio.bfgs, portfolio.sweep, portfolio.dimension
    has_swept, gain = sweep.lines > 0, portfolio.gain + 1e-300
    return [
        math.log1p(trust.steps / n) / 2,
        trust.is_running,
        3 * trust.agreement - 1,
        _decades(trust.recent_fall / portfolio.scale, 14),
        _decades(trust.recent_fall / gain, 4) if portfolio.part == Part.TRUST else 0.0,
        _decades(trust.reach, 8),
        math.log1p(bfgs.iterations / n),
        bfgs.is_running,
        bfgs.is_central,
        _decades(bfgs.recent_fall / portfolio.scale, 14),
        _decades(bfgs.recent_fall / gain, 4) if portfolio.part == Part.BFGS else 0.0,
        _decades(bfgs.move_length, 10),
        2 * math.log(sweep.dips_per_line) - 1.5 if sweep.dips_per_line else 0.0,
        has_swept * _decades(sweep.interaction, 4),
        has_swept and sweep.interaction < 1e-3,
        sweep.far_moves,
        portfolio.finder == Part.TRUST,
        portfolio.finder == Part.BFGS,
        portfolio.finder == Part.SWEEP,
    ]


def _cma(portfolio: Portfolio) -> list[float]:
    run, n, cost = portfolio.cma, portfolio.dimension, portfolio.board.best_cost
    lasting = [
        run.log_condition / 8,
        math.log(math.dist(run.mean[:n].tolist(), portfolio.best.tolist()) / n**0.5 + 1e-4) / 4 + 1,
        run.generation > 0 and run.best_cost <= cost,
        run.status == cma.OUTRUN,
        run.status == cma.STALLED,
    ]
    if run.status != cma.RUNNING:
        return lasting + [0.0] * 12
    cost_range, spread = run.cost_range + 1e-300, run.spread
    range_before, spread_before, median_before = portfolio.cma_before
    return [
        *lasting,
        1.0,
        math.log(run.population / cma.usual_population(n)) / 2,
        math.log10((portfolio.budget - portfolio.board.used + 1) / run.population) - 2,
        _decades(spread, 8),
        _decades(spread, 2),
        _decades(cost_range / portfolio.scale, 12),
        _decades((run.latest_best - cost) / cost_range, 2) / 2,
        _decades(spread / (spread_before + 1e-300), 2) - 1,
        _decades(cost_range / range_before, 4) - 1 if range_before else 0.0,
        max(-1.0, min(1.0, (median_before - run.latest_median) / cost_range / 3)),
        _decades(cost_range / portfolio.scale, 14) * 1.75 - _decades(spread, 14) * 3.5 + 1.5,
        min(2.0, (run.generation - run.best_generation) / 30),
    ]


def _shade(portfolio: Portfolio) -> list[float]:
    run = portfolio.shade
    if not run.is_running:
        return [0.0] * 5
    best, middle = run.costs[run.order[[0, run.size // 2]]].tolist()
    return [
        1.0,
        3 * run.success,
        _decades((best - portfolio.board.best_cost) / (middle - best + 1e-300), 2) / 2,
        _decades((middle - best) / portfolio.scale, 8),
        2 * float(run.remembered_rates.mean()) - 1,
    ]
