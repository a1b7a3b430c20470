"""A portfolio and its controller, as one ask/tell search in [-1, 1]^D. It imports no torch."""

from collections.abc import Callable

import numpy as np

from rlyard.contract import Weights
from rlyard.families.bbo.search.portfolio.actions import Action
from rlyard.families.bbo.search.portfolio.board import take_costs
from rlyard.families.bbo.search.portfolio.policy import Policy
from rlyard.families.bbo.search.portfolio.portfolio import Portfolio
from rlyard.families.bbo.search.portfolio.schedules import Rules, RulesSettings
from rlyard.families.bbo.search.portfolio.state import Array

Controller = Callable[[Portfolio], Action]


class PortfolioSearch:
    """It can be pickled at any point, and never asks for more points than the budget has left."""

    def __init__(self, portfolio: Portfolio, controller: Controller) -> None:
        self.portfolio, self.controller = portfolio, controller
        self.left = portfolio.budget

    def ask(self) -> Array:
        board = self.portfolio.board
        return board.points[: min(board.count, self.left), : self.portfolio.dimension].copy()

    def tell(self, costs: Array) -> None:
        portfolio, board = self.portfolio, self.portfolio.board
        if len(costs) != min(board.count, self.left):  # kernels do not check their indices
            raise ValueError(f"{len(costs)} costs were told for {len(self.ask())} points")
        take_costs(board.record, np.array(costs, dtype=np.float64))
        self.left -= len(costs)
        if self.left:
            portfolio.advance()
            if not board.count:
                next_slice(portfolio, self.controller)


def next_slice(portfolio: Portfolio, controller: Controller) -> None:
    """Once a part has paused, puts the next one's first points on the board."""
    if not portfolio.restarts():
        portfolio.end()
        portfolio.begin(controller(portfolio))
    portfolio.advance()


def start_portfolio(
    dimension: int,
    budget: int,
    rng: np.random.Generator,
    weights: Weights | None,
    *,
    start: tuple[Array, float] | None = None,
    resolution: Array | None = None,
) -> PortfolioSearch:
    """With no weights, the hand rules steer it.

    `start` is a point that was evaluated already, outside the budget, with its cost. `resolution`
    has the width of one integer step for each variable, or 0. The caller does the rounding.
    """
    portfolio = Portfolio(dimension, budget, rng, start, resolution)
    controller = Rules(RulesSettings()) if weights is None else Policy(weights)
    return PortfolioSearch(portfolio, controller)
