"""The parts side by side: how each action starts its slice, and the accounts kept of them."""

import math
from dataclasses import dataclass
from enum import IntEnum
from statistics import median

import numpy as np
from numpy.typing import NDArray

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.search.portfolio.actions import RESTARTS, STARTS, Action
from rlyard.families.bbo.search.portfolio.parts import bfgs, cma, shade, sweep, trust
from rlyard.families.bbo.search.portfolio.parts.board import COARSE, FAILED, WORST, Board
from rlyard.families.bbo.search.portfolio.parts.quadratic import MODEL_VARIABLES, Quadratic
from rlyard.families.bbo.search.portfolio.parts.state import MOST_VARIABLES

FIRST_POINTS = 4  # the centre of the box, and random ones
FIRST_RADIUS = 0.33
MODEL_EVALUATIONS = 1000  # in a run, since each takes many times as long as another part's
# By action: the population, in usual ones, and the first step size.
CMA_STARTS = {
    Action.CMA_NEAR: (1.5, 0.02),
    Action.CMA_AROUND: (4, 0.1),
    Action.CMA_1: (1, 0.4),
    Action.CMA_3: (3, 0.4),
    Action.CMA_8: (8, 0.4),
    Action.CMA_20: (20, 0.4),
}


class Part(IntEnum):
    NONE = 0
    TRUST = 1
    BFGS = 2
    SWEEP = 3
    CMA = 4
    SHADE = 5


def part_of(action: Action) -> Part:
    return Part[action.name.partition("_")[0].replace("MODEL", "TRUST")]


@dataclass
class Account:
    spent: int = 0
    runs: int = 0
    result: float = WORST  # the least cost of its latest run
    gain: float = 0.0  # by how much that run lowered the best cost


class Portfolio:
    """A slice is `begin`, then `advance` while it leaves points on the board, then `end`."""

    def __init__(
        self,
        dimension: int,
        budget: int,
        rng: np.random.Generator,
        start: tuple[Array, float] | None = None,
        resolution: Array | None = None,
    ) -> None:
        if not 1 <= dimension <= MOST_VARIABLES:
            raise ValueError(
                f"the portfolio takes 1 to {MOST_VARIABLES} variables, not {dimension}"
            )
        self.dimension, self.budget, self.rng = dimension, budget, rng
        self.board = board = Board(dimension)
        self.trust, self.model = trust.Trust(dimension), Quadratic(dimension)
        self.bfgs, self.sweep = bfgs.Bfgs(dimension), sweep.Sweep(dimension)
        self.cma, self.shade = cma.Cma(dimension), shade.Shade(dimension)
        self.idle_shade = shade.Shade(dimension)  # the one that did not run last
        self.shade_action = Action.SHADE

        board.dimension, board.budget, board.best_cost = dimension, budget, WORST
        board.random[0] = rng.integers(2**63)
        if resolution is not None:
            board.resolution[:dimension] = resolution
        if start is not None and abs(start[1]) < WORST:
            board.best[:dimension], board.best_cost = np.clip(start[0], -1, 1), start[1]
        board.count = FIRST_POINTS
        board.points[1:FIRST_POINTS, :dimension] = rng.uniform(
            -0.8, 0.8, (FIRST_POINTS - 1, dimension)
        )
        self.is_smooth = bool((board.resolution[:dimension] <= COARSE).any())

        self.part = Part.NONE
        self.action: Action | None = None
        self.accounts = [Account() for _ in STARTS]
        self.cma_action = Action.CMA_1  # that started the present run
        self.finder = Part.NONE  # of the best point
        self.shape: Array | None = None  # the covariance or inverse Hessian that it had then
        self.exhausted: dict[Action, float] = {}  # the best cost from which each got no further
        self.scale = 0.0  # how far the best cost is below a typical one
        self.slice_start, self.cost_before, self.best_before = 0, WORST, self.best
        self.gain = self.move = 0.0  # of the last slice, and of the last that gained
        self.jumped_at = self.rediscoveries = 0
        self.cma_before = (0.0, 0.0, 0.0)  # its cost range, spread and median before the slice

    @property
    def best(self) -> Array:
        return self.board.best[: self.dimension].copy()

    def allowed(self) -> NDArray[np.bool_]:
        mask, cost = np.ones(len(Action), bool), self.board.best_cost
        for action, reached in self.exhausted.items():
            mask[action] = reached != cost
        if cost >= FAILED:
            mask[Action.MODEL] = mask[Action.BFGS] = False
        if self.shape is None:
            mask[Action.CMA_HANDED] = False
        if not self.is_smooth:
            mask[: Action.SWEEP] = False
        modelled = self.accounts[Action.MODEL].spent + self.accounts[Action.MODEL_ANEW].spent
        if self.dimension > MODEL_VARIABLES or modelled >= MODEL_EVALUATIONS:
            mask[: Action.BFGS] = False
        mask[Action.CMA_ON] = is_running = self.cma.status == cma.RUNNING
        is_large = self.cma.population > cma.usual_population(self.dimension)
        mask[Action.CMA_SMALLER] = is_running and is_large
        return mask

    def begin(self, action: Action) -> None:
        board, n = self.board, self.dimension
        self.action, self.slice_start, board.slice_best = action, board.used, WORST
        self.cost_before, self.best_before = board.best_cost, self.best
        length = max(self.budget // 10, 20 * n)
        if action in RESTARTS:
            length = 50 * n
            self._restart()
        elif action == Action.MODEL:
            length = 10 * n + 10
            self._from_best_with_model()
        elif action == Action.BFGS:
            length = min(length, 40 * n)
            self._from_best_with_bfgs()
        elif action == Action.SWEEP:
            self.part = Part.SWEEP
            sweep.begin(self.sweep, int(self.rng.integers(n)), 12 if self.budget >= 200 * n else 6)
        elif action in (Action.SHADE, Action.SHADE_SEPARABLE):
            self._run_shade(action)
        else:
            self._run_cma(action)
        if action in STARTS:
            self.accounts[action].runs += action not in RESTARTS
            self.accounts[action].gain = 0.0
        board.slice_end = board.used + length

    def advance(self) -> None:
        board = self.board.record
        if self.part == Part.CMA:
            cma.advance(self.cma.record, board)
        elif self.part == Part.TRUST:
            trust.advance(self.trust.record, self.model.record, board)
        elif self.part == Part.BFGS:
            bfgs.advance(self.bfgs.record, board)
        elif self.part == Part.SWEEP:
            sweep.advance(self.sweep.record, board)
        elif self.part == Part.SHADE:
            shade.advance(self.shade.record, board)
        else:
            self.board.count = 0

    def restarts(self) -> bool:
        """When a part has paused: starts it elsewhere, if the slice is for that and has room."""
        board = self.board
        if self.action not in RESTARTS or board.best_cost < self.cost_before - 1e-7 * self.scale:
            return False
        room = self.budget // 20
        if self.action == Action.MODEL_ANEW:
            room = min(room, MODEL_EVALUATIONS // 3)
        if board.used - self.slice_start >= room:
            return False
        board.slice_end = board.used + 50 * self.dimension
        self._restart()
        return True

    def end(self) -> None:
        board, cost = self.board, self.board.best_cost
        typical = median(board.first_costs[: board.first_count].tolist() or [cost])
        self.scale = max(typical - cost, 1e-300)
        if self.action is None:
            return
        self.gain = self.cost_before - cost
        account = self.accounts[self.cma_action if self.part == Part.CMA else self.action]
        account.spent += board.used - self.slice_start
        account.gain += self.gain
        account.result = self.cma.best_cost if self.part == Part.CMA else board.slice_best
        if self.gain > 0:
            self.finder, self.shape = self.part, self._learned_shape()
            self.move = math.dist(self.best.tolist(), self.best_before.tolist())
            if self.move > 0.01:
                self.jumped_at = board.used

        is_local = self.action in (Action.MODEL, Action.BFGS) or self.gain > 0
        if self.part == Part.TRUST and is_local and not self.trust.is_running:
            self.exhausted[Action.MODEL] = cost
        elif self.part == Part.BFGS and is_local and not self.bfgs.is_running:
            self.exhausted[Action.BFGS] = cost
        elif self.part == Part.CMA and self.cma.status != cma.RUNNING:
            has_polished = self.cma.status == cma.CONVERGED and self.cma.best_cost <= cost
            if has_polished or self.cma_action == Action.CMA_HANDED:
                self.exhausted[Action.CMA_HANDED] = cost
            self.rediscoveries += abs(self.cma.best_cost - self.cma.rival) < 1e-6 * self.scale

    def _from_best_with_model(self) -> None:
        self.part, cost = Part.TRUST, self.board.best_cost
        if not (self.trust.is_running and self.model.cost == cost):
            radius = min(FIRST_RADIUS, max(self.move / 3, 1e-6)) if self.finder else FIRST_RADIUS
            trust.begin(self.trust, self.model, self.board, self.best, cost, radius)

    def _from_best_with_bfgs(self) -> None:
        self.part, cost = Part.BFGS, self.board.best_cost
        # One of its differences may have been a little better than the point that it is at.
        is_there = self.finder == Part.BFGS and self.bfgs.cost - cost <= 1e-6 * self.scale
        if not (self.bfgs.is_running and is_there):
            reach = min(0.2, max(self.move, 2e-7)) if self.finder else 0.2
            bfgs.begin(self.bfgs, self.board, self.best, cost, reach, self._handed_shape())

    def _restart(self) -> None:
        assert self.action is not None
        n, rng, reach = self.dimension, self.rng, 0.2
        self.accounts[self.action].runs += 1
        if self.action == Action.BFGS_HOP:
            reach = 10 ** rng.uniform(-1.5, -0.3)
            moved = rng.random(n) < rng.random()
            moved[rng.integers(n)] = True
            widths = np.maximum(reach, self.board.resolution[:n])
            point = np.clip(self.best + moved * widths * rng.standard_normal(n), -1, 1)
        else:
            point = rng.uniform(-0.9, 0.9, n)
        if self.action == Action.MODEL_ANEW:
            self.part = Part.TRUST
            trust.begin(self.trust, self.model, self.board, point, None, FIRST_RADIUS)
        else:
            self.part = Part.BFGS
            bfgs.begin(self.bfgs, self.board, point, None, reach / 2, np.eye(n))

    def _run_shade(self, action: Action) -> None:
        self.part, n = Part.SHADE, self.dimension
        if action != self.shade_action:
            self.shade, self.idle_shade, self.shade_action = self.idle_shade, self.shade, action
        if not self.shade.is_running:
            left = self.budget - self.board.used
            if action == Action.SHADE:
                shade.begin(self.shade, self.board, max(8, min(6 * n, left // 150 + n)), 0.5, 1.0)
            else:
                shade.begin(self.shade, self.board, max(8, min(4 * n, left // 200 + n)), 0.1, 0.25)

    def _run_cma(self, action: Action) -> None:
        self.part, n, run = Part.CMA, self.dimension, self.cma
        usual = cma.usual_population(n)
        if action not in STARTS:
            self.cma_before = (run.cost_range, run.spread, run.latest_median)
            if self.board.best_cost < run.best_cost:
                run.rival = self.board.best_cost
            if action == Action.CMA_SMALLER:
                cma.resize(run, n, max(usual, run.population // 3))
            return
        if action == Action.CMA_HANDED:
            sigma = min(0.06, max(2e-4, self.move / 10))
            cma.begin(run, self.board, self.best, sigma, usual, self._handed_shape())
        else:
            multiple, sigma = CMA_STARTS[action]
            mean = self.best if action < Action.CMA_1 else self.rng.uniform(-0.8, 0.8, n)
            cma.begin(run, self.board, mean, sigma, int(multiple * usual), np.eye(n))
        self.cma_action, self.cma_before = action, (0.0, run.sigma, WORST)

    def _learned_shape(self) -> Array | None:
        n = self.dimension
        if self.part == Part.CMA:
            return self.cma.factor[:n, :n] @ self.cma.factor[:n, :n].T
        if self.part == Part.TRUST:
            return self.model.axes[:n, :n] @ self.model.axes[:n, :n].T
        if self.part == Part.BFGS and self.bfgs.iterations > 1:
            return self.bfgs.inverse_hessian[:n, :n].copy()
        return None

    def _handed_shape(self) -> Array:
        identity = np.eye(self.dimension)
        if self.shape is None or not 1e-200 < (largest := np.abs(self.shape).max()) < 1e200:
            return identity
        return self.shape / largest + 1e-9 * identity
