"""Proposals that meet the constraints. As in SciPy, the function never sees any other point.

A method keeps the point that it proposed. It is told the cost of the repaired point, plus a
penalty for the distance between the two. So any method works unchanged, on costs that are
continuous across the edge of the feasible set.
"""

import math
from itertools import combinations
from typing import Any

import numpy as np

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.solving.constraints import Constraints
from rlyard.families.bbo.solving.proposals import Proposals
from rlyard.families.bbo.solving.repair import Repair, Repaired

SAMPLES = 5  # evaluations from which the penalty's weight is set
INFEASIBLE = 1e100  # above the costs of feasible points, with room for a method's arithmetic


class FeasibleProposals(Proposals):
    """`ask` leaves out the points that cannot be repaired, so it may give none."""

    def __init__(self, constraints: Constraints, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.constraints, self.repair = constraints, Repair(constraints, self.variables)
        self.nearest_miss: Repaired | None = None
        self._samples: list[tuple[Array, float]] = []
        self._weight = 0.0

    def ask(self) -> Array:
        self._proposed = points = super().ask()
        self._repaired = list(map(self.repair, points, self.constraints.values(points)))
        seen = [found for found in (self.nearest_miss, *self._repaired) if found]
        self.nearest_miss = min(seen, key=lambda one: (not one.feasible, one.excess.sum()))
        feasible = [found.point for found in self._repaired if found.feasible]
        return np.array(feasible).reshape(-1, points.shape[1])

    def tell(self, costs: list[float]) -> None:
        told, remaining = [], iter(costs)
        for proposed, (point, excess, feasible) in zip(self._proposed, self._repaired, strict=True):
            if not feasible:
                told.append(INFEASIBLE * (1 + math.log1p(excess.sum())))
                continue
            cost = next(remaining)
            if len(self._samples) < SAMPLES and cost < math.inf:
                self._sample(point, cost)
            if self.search is not None and (proposed != point).any():
                moved = self.variables.scaled(point) - self.variables.scaled(proposed)
                cost += self._weight * float(moved @ moved)
            told.append(cost)
        super().tell(told)

    def excess_at(self, point: Array) -> Array:
        """For a point that was asked. Only an equality has any, within its tolerance."""
        if not self.repair.is_equality.any():
            return np.zeros(len(self.constraints.lower))
        return self.constraints.excess(self.constraints.values(point[None])[0])

    def _sample(self, point: Array, cost: float) -> None:
        """The weight is the costs' typical slope, so that their scale does not matter."""
        self._samples.append((point, cost))
        scaled = self.variables.scaled
        slopes = [
            abs(one[1] - other[1]) / distance
            for one, other in combinations(self._samples, 2)
            if one[1] != other[1] and (distance := math.dist(scaled(one[0]), scaled(other[0])))
        ]
        if slopes:
            self._weight = min(sorted(slopes)[(len(slopes) - 1) // 2], INFEASIBLE)
        elif len(self._samples) > 1:
            self._samples.pop()

    def _opening(self) -> Array:
        drawn = self.rng.uniform(-1, 1, (SAMPLES, self.variables.dimension))
        points = np.concatenate([super()._opening(), self.variables.points(drawn)])
        return points[: min(SAMPLES, self.left)]

    def _start(self, costs: list[float]) -> tuple[Array, float] | None:
        """From the user's point, or else from the best of the opening."""
        row = 0 if self.x0 is not None else costs.index(min(costs))
        point, _, feasible = self._repaired[row]
        return (point, costs[row]) if feasible and costs[row] < math.inf else None
