"""A search over integers and continuous variables that tries each integer's neighbours fairly.

In a fit, a step of an integer usually pays only once the other variables have adjusted to it. So
rounds of the whole search take turns with such steps, each followed by a short search of the rest.
"""

import math

import numpy as np

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.solving.methods import Evaluated, Method, Proposer
from rlyard.families.bbo.solving.variables import Variables

ROUND = 0.4  # of the budget
NEIGHBOURS = 0.3  # of the budget at most, for those of one point
SHORTEST_REFIT, LONGEST_REFIT = 10, 100  # evaluations for each continuous variable


def refit_length(variables: Variables, budget: int) -> int:
    """0 if the kinds are not mixed, or the budget is too small for so many neighbours."""
    integers = int(variables.integer[variables.free].sum())
    if not (integers and (others := variables.dimension - integers)):
        return 0
    length = min(others * min(LONGEST_REFIT, 10 + 10 * others), NEIGHBOURS * budget / 2 / integers)
    return int(length) if length >= SHORTEST_REFIT * others else 0


class Refitting:
    def __init__(
        self,
        variables: Variables,
        method: Method,
        budget: int,
        rng: np.random.Generator,
        start: Evaluated | None,
    ) -> None:
        self.variables, self.method, self.left, self.rng = variables, method, budget, rng
        self.round, self.length = math.ceil(ROUND * budget), refit_length(variables, budget)
        self.continuous = ~variables.integer[variables.free]
        self.best = start
        self.tried: set[bytes] = set()  # the integers' values
        self.origin = variables.lower  # the point whose neighbour is being tried
        self.neighbour: Array | None = None  # None during a round
        self.search: Proposer | None = None  # None while a neighbour awaits its first cost
        self._begin_round()

    def ask(self) -> Array:
        if self.neighbour is None:
            assert self.search is not None
            self.asked = self.search.ask()
        elif self.search is None:
            self.asked = self.neighbour[None]
        else:
            values = self.search.ask()
            self.asked = np.tile(self.neighbour, (len(values), 1))
            self.asked[:, self.continuous] = values
        return self.asked

    def tell(self, costs: Array) -> None:
        self.left -= len(costs)
        if self.best is None or costs.min() < self.best[1]:
            self.best = self.asked[costs.argmin()], float(costs.min())
        if self.search is None:
            self.turn = min(self.length, self.left)
            start = self.asked[0, self.continuous], float(costs[0])
            self.search = self.method.start(len(start[0]), self.turn, self.rng, start=start)
            return
        self.search.tell(costs)
        self.turn -= len(costs)
        if not self.turn:
            self.search, self.neighbour = None, self._untried_neighbour(self.best[0])
            if self.neighbour is None:
                self._begin_round()

    def _begin_round(self) -> None:
        dimension, resolution = self.variables.dimension, self.variables.resolution
        self.turn = min(self.round, self.left)
        self.search = self.method.start(
            dimension, self.turn, self.rng, start=self.best, resolution=resolution
        )

    def _untried_neighbour(self, best: Array) -> Array | None:
        """After a step that paid comes one twice as long, which crosses a wide range quickly."""
        variables, integer = self.variables, self.variables.integer
        point = variables.points(best[None])[0]
        self.tried.add(point[integer].tobytes())
        steps = np.eye(len(point))[integer]
        steps = self.rng.permutation(np.concatenate([steps, -steps]))
        if self.neighbour is not None:
            steps = np.vstack([2 * integer * (point - self.origin), steps])
        self.origin = point
        for moved in np.clip(point + steps, variables.lower, variables.upper):
            if (integers := moved[integer].tobytes()) not in self.tried:
                self.tried.add(integers)
                return variables.scaled(moved)
        return None
