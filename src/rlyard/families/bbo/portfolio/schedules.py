"""Controllers that learn nothing: a fixed schedule of the parts, and rules written by hand."""

from collections.abc import Sequence
from typing import Literal

from rlyard.families.bbo.portfolio.actions import Action
from rlyard.families.bbo.portfolio.portfolio import Part, Portfolio

Opening = Literal["model", "bfgs", "both"]
OPENINGS = {
    "model": [Action.MODEL],
    "bfgs": [Action.BFGS],
    "both": [Action.MODEL, Action.BFGS],
}
POPULATIONS = {1: Action.CMA_1, 3: Action.CMA_3, 8: Action.CMA_8, 20: Action.CMA_20}
LOCAL_SLICES = 4  # in a row, of a local search that still gains


class Schedule:
    """Runs each part to its own end: those of `first` once, then those of `cycle` for ever.
    The last share of the budget, `polish`, goes to the best point."""

    def __init__(self, first: Sequence[Action], cycle: Sequence[Action], polish: float) -> None:
        self.queue, self.cycle, self.polish = list(first), list(cycle), polish
        self.repeats = 0

    def __call__(self, portfolio: Portfolio) -> Action:
        allowed, left = portfolio.allowed(), portfolio.budget - portfolio.board.used
        if left < self.polish * portfolio.budget and portfolio.part != Part.SHADE:
            return next(action for action in _polishing(portfolio, left) if allowed[action])
        if portfolio.part == Part.CMA and allowed[Action.CMA_ON]:
            return Action.CMA_ON
        local = {Part.TRUST: Action.MODEL, Part.BFGS: Action.BFGS}.get(portfolio.part)
        self.repeats += 1
        if local is not None and allowed[local] and portfolio.gain > 0 and self.repeats < LOCAL_SLICES:
            return local
        self.repeats = 0
        while True:
            self.queue = self.queue or self.refill(portfolio)
            if allowed[action := self.queue.pop(0)]:
                return action

    def refill(self, portfolio: Portfolio) -> list[Action]:
        return list(self.cycle)


class Rules(Schedule):
    """A local search, then a sweep, whose readings say what kind of function this is. They were
    written knowing BBOB."""

    def __init__(
        self, opening: Opening = "both", few_dips: float = 2.5, population: int = 8, polish: float = 0.15
    ) -> None:
        super().__init__([*OPENINGS[opening], Action.SWEEP], [], polish)
        self.few_dips, self.large, self.has_begun = few_dips, POPULATIONS[population], False

    def refill(self, portfolio: Portfolio) -> list[Action]:
        sweep, sweeps = portfolio.sweep, portfolio.accounts[Action.SWEEP].runs
        is_separable = sweep.interaction < 1e-3 and portfolio.dimension > 1
        still_gains = sweeps < 4 or portfolio.gain > 1e-9 * portfolio.scale
        if not self.has_begun and is_separable and still_gains and sweeps < 13:
            return [Action.SWEEP]
        is_first, self.has_begun = not self.has_begun, True
        if portfolio.budget < 400 * portfolio.dimension:
            if sweep.dips_per_line < self.few_dips:
                return [Action.BFGS, Action.MODEL_ANEW, Action.MODEL_ANEW, Action.CMA_NEAR]
            return [Action.CMA_AROUND if portfolio.dimension < 5 else Action.CMA_NEAR, Action.SWEEP]
        if sweep.dips_per_line < self.few_dips:
            if is_first:
                return [Action.BFGS, Action.CMA_HANDED, *[Action.BFGS_ANEW] * 2, Action.CMA_3]
            return [*[Action.BFGS_ANEW] * 3, Action.BFGS_HOP, Action.CMA_1]
        return [Action.BFGS, self.large] if is_first else [Action.CMA_AROUND, Action.CMA_NEAR]


def _polishing(portfolio: Portfolio, left: int) -> list[Action]:
    """In order of preference."""
    run, choices = portfolio.cma, [Action.CMA_HANDED, Action.BFGS, Action.CMA_NEAR]
    if portfolio.budget < 400 * portfolio.dimension:
        choices = [Action.MODEL, Action.BFGS, Action.CMA_NEAR]
    is_near = portfolio.cma_action in (Action.CMA_NEAR, Action.CMA_HANDED)
    if is_near or run.best_cost <= portfolio.board.best_cost:
        hurry = [Action.CMA_SMALLER] if left < 60 * run.population else []
        return [*hurry, Action.CMA_ON, *choices]
    return choices
