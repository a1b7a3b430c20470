"""A method's points in the user's units, within the budget, and after the user's own first one."""

import math

import numpy as np

from rlyard.families.bbo.problem.box import HUGE, Array, tame
from rlyard.families.bbo.solving.grid import Grid
from rlyard.families.bbo.solving.methods import PORTFOLIO, Evaluated, Method, Proposer
from rlyard.families.bbo.solving.refitting import Refitting, refit_length
from rlyard.families.bbo.solving.variables import Variables


class Proposals:
    """Calls of `ask` and `tell` take turns, while any points are `left`."""

    def __init__(
        self,
        variables: Variables,
        method: Method,
        budget: int,
        rng: np.random.Generator,
        x0: Array | None,
    ) -> None:
        self.variables, self.method, self.left, self.rng = variables, method, budget, rng
        self.search: Proposer | None = None
        self.x0 = x0
        if not variables.dimension:
            self.x0, self.left = variables.lower, 1
        self.opening = self._opening()
        if not len(self.opening):
            self.restart(None, budget)

    def ask(self) -> Array:
        if self.search is None:
            return self.opening
        self.scaled = self.search.ask()
        if len(self.scaled) > self.left:
            self.scaled = self.scaled[: self.left]
        return self.variables.points(self.scaled)

    def tell(self, costs: list[float]) -> None:
        """A failure costs +inf."""
        self.left -= len(costs)
        if self.search is None:
            self.restart(self._start(costs), self.left)
        elif self.left:
            is_tame = min(costs) >= -HUGE and max(costs) <= HUGE
            self.search.tell(np.array(costs) if is_tame else tame(costs))

    def restart(self, start: Evaluated | None, budget: int) -> None:
        """`start` is a point that has been evaluated, and its cost."""
        variables, self.left = self.variables, budget
        if start is not None:
            start = variables.scaled(start[0]), float(tame([start[1]])[0])
        # A population could do nothing in a refit's few evaluations.
        if self.method.name == PORTFOLIO and refit_length(variables, budget):
            self.search = Refitting(variables, self.method, budget, self.rng, start)
        elif budget:
            self.search = self.method.start(
                variables.dimension, budget, self.rng, start=start, resolution=variables.resolution
            )

    def go_through_grid(self) -> None:
        """In place of the method. Every free variable must be an integer."""
        self.search, self.left = Grid(self.variables), int(self.variables.count)

    def _opening(self) -> Array:
        """The points that come before the method's."""
        return np.empty((0, len(self.variables.lower))) if self.x0 is None else self.x0[None]

    def _start(self, costs: list[float]) -> Evaluated | None:
        """A point that failed is no place to start from."""
        return (self.opening[0], costs[0]) if costs[0] < math.inf else None
