"""A hill climber whose step follows the one-fifth success rule (Rechenberg, 1973)."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from rlyard import bbo
from rlyard.contract import MethodSettings, Scoring

Array = NDArray[np.float64]


class Settings(MethodSettings):
    population: int = 20
    """Points in a generation."""
    first_step: float = 0.2
    """The first step, as a share of the box's width."""


class Search:
    """One run: it is asked for points and told their costs, until the budget is spent."""

    def __init__(self, settings: Settings, problem: bbo.Problem) -> None:
        self.problem, self.step = problem, settings.first_step
        self.size = min(settings.population, problem.budget)
        self.best, self.lowest = problem.generator.uniform(problem.lower, problem.upper), np.inf

    def ask(self) -> Array | None:
        if self.step < 1e-15:
            return None  # it can move no further, so it stops early
        lower, upper = self.problem.lower, self.problem.upper
        draws = self.problem.generator.standard_normal((self.size, self.problem.dimension))
        self.points = (self.best + self.step * (upper - lower) * draws).clip(lower, upper)
        return self.points

    def tell(self, costs: Array) -> None:
        self.step = min(1, self.step * np.exp(np.mean(costs < self.lowest) - 1 / 5))
        if costs.min() < self.lowest:
            self.best, self.lowest = self.points[costs.argmin()], costs.min()


def solver(settings: Settings, job: Scoring) -> bbo.Solver:
    return partial(Search, settings)
