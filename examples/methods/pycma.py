"""pycma's CMA-ES (Hansen and Ostermeier, 2001) as a baseline of bbo.

Copy this file to a study's baselines/bbo/, and add this block under bbo.baselines in params.yaml:

    pycma:
      kind: pycma
      step_size: 0.2
"""

import cma
import numpy as np
from numpy.typing import NDArray

from rlyard import bbo
from rlyard.contract import MethodSettings, Scoring


class Settings(MethodSettings):
    step_size: float = 0.2
    """The first step, as a share of the box's width."""


class Search:
    """One run, with no restarts. pycma works in the unit cube, so that all variables are alike."""

    def __init__(self, settings: Settings, problem: bbo.Problem) -> None:
        self.problem, generator = problem, problem.generator
        options = {
            "bounds": [0, 1],
            "randn": lambda *shape: generator.standard_normal(shape),
            "seed": np.nan,  # which keeps pycma away from NumPy's global generator
            "verbose": -9,
        }
        start = generator.uniform(0.1, 0.9, problem.dimension)
        self.strategy = cma.CMAEvolutionStrategy(start, settings.step_size, options)

    def ask(self) -> NDArray[np.float64] | None:
        if self.strategy.stop():
            return None
        self.asked, lower, upper = self.strategy.ask(), self.problem.lower, self.problem.upper
        return (lower + (upper - lower) * np.array(self.asked)).clip(lower, upper)

    def tell(self, costs: NDArray[np.float64]) -> None:
        self.strategy.tell(self.asked, costs.tolist())


def solver(settings: Settings, job: Scoring) -> bbo.Solver:
    # pycma needs two variables, so this declines a function of one.
    return lambda problem: Search(settings, problem) if problem.dimension > 1 else None
