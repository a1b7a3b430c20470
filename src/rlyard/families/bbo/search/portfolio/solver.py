"""A portfolio and its controller, as a solver of the study."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from rlyard.families.bbo.problem.box import Box
from rlyard.families.bbo.problem.catalogue import Case
from rlyard.families.bbo.problem.checker import Checker, Solving, cec_offset
from rlyard.families.bbo.problem.protocol import Problem, Search
from rlyard.families.bbo.problem.runs import Run
from rlyard.families.bbo.search.batched import CompiledSolver
from rlyard.families.bbo.search.portfolio.actions import Action
from rlyard.families.bbo.search.portfolio.driver import drive
from rlyard.families.bbo.search.portfolio.landscapes.bbob import bbob_landscape
from rlyard.families.bbo.search.portfolio.landscapes.cec import cec_landscape
from rlyard.families.bbo.search.portfolio.landscapes.landscape import Landscape
from rlyard.families.bbo.search.portfolio.portfolio import Part, Portfolio, part_of
from rlyard.families.bbo.search.portfolio.search import Controller, PortfolioSearch
from rlyard.families.bbo.search.portfolio.state import Array

MOMENTS = np.arange(20) / 20  # the shares of the budget at which the running part is noted
PART_NAMES = {
    Part.TRUST: "trust region",
    Part.BFGS: "BFGS",
    Part.SWEEP: "sweep",
    Part.CMA: "CMA-ES",
    Part.SHADE: "L-SHADE",
}


class PortfolioSolver(CompiledSolver):
    def __init__(self, new_controller: Callable[[], Controller]) -> None:
        self.new_controller = new_controller

    def __call__(self, problem: Problem) -> Search:
        return _InBounds(problem, self.new_controller())

    def run(self, case: Case, generator: np.random.Generator, solving: Solving) -> Run:
        function = case.function
        if function.own:
            run = Checker(case).run(self.__call__, generator, solving)
            assert run is not None
            return run
        land = landscape(function.suite, function.number, case.instance, function.dimension)
        with solving():
            return drive(land, function.budget, self.new_controller(), generator)


class WatchedSolver(PortfolioSolver):
    """It notes which part runs when, on the first task."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(lambda: self._choose)
        self.controller, self.task = controller, ""
        self.counts = np.zeros((len(Part), len(MOMENTS)))
        self.parts = np.zeros(len(MOMENTS), int)

    def run(self, case: Case, generator: np.random.Generator, solving: Solving) -> Run:
        self.task = self.task or case.function.task
        run = super().run(case, generator, solving)
        if case.function.task == self.task:
            is_solved = run.targets_reached == 1
            end = run.evaluations[-1] / case.function.budget if is_solved else 1
            self.counts[self.parts, range(len(MOMENTS))] += end > MOMENTS
        return run

    def choices(self) -> dict[str, NDArray[np.float32]]:
        shares = self.counts / self.counts.sum(0).clip(min=1)
        series = {f"part/{name}": shares[part] for part, name in PART_NAMES.items()}
        series["time/progress"] = MOMENTS
        return {f"{self.task}/{key}": values.astype(np.float32) for key, values in series.items()}

    def _choose(self, portfolio: Portfolio) -> Action:
        action = self.controller(portfolio)
        since = 0 if portfolio.action is None else portfolio.board.used / portfolio.budget
        self.parts[since <= MOMENTS] = part_of(action)
        return action


class _InBounds:
    def __init__(self, problem: Problem, controller: Controller) -> None:
        portfolio = Portfolio(problem.dimension, problem.budget, problem.generator)
        self.search = PortfolioSearch(portfolio, controller)
        self.box = Box(problem.lower, problem.upper)

    def ask(self) -> Array:
        return self.box.points(self.search.ask())

    def tell(self, costs: Array) -> None:
        self.search.tell(costs)


@lru_cache(maxsize=8192)
def landscape(suite: str, number: int, instance: int, dimension: int) -> Landscape:
    if suite == "cec":
        return cec_landscape(number, instance, dimension, cec_offset(number, instance))
    return bbob_landscape(number, instance, dimension)
