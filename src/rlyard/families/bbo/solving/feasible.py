"""Proposals that meet the constraints. As in SciPy, the function never sees any other point.

A method keeps the point that it proposed. It is told the cost of the repaired point, plus a
penalty for the distance between the two. So any method works unchanged, on costs that are
continuous across the edge of the feasible set.
"""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.solving.constraints import Constraints
from rlyard.families.bbo.solving.options import Options
from rlyard.families.bbo.solving.proposals import Proposals
from rlyard.families.bbo.solving.variables import Variables

SAMPLES = 5  # evaluations from which the penalty's weight is set
INFEASIBLE = 1e100  # above the costs of feasible points, with room for a method's arithmetic
DIFFERENCE = 1e-4  # long, because a biased slope does no harm here and a noisy one does
TOLERANCE = 1e-12  # of an equality, as a share of its limit plus its change across the box
MOST_STEPS = 30
MOST_STALLS = 3


class Repaired(NamedTuple):
    point: Array
    excess: Array  # beyond each limit
    feasible: bool


class FeasibleProposals(Proposals):
    """`ask` leaves out the points that cannot be repaired, so it may give none."""

    def __init__(
        self, options: Options, rng: np.random.Generator, constraints: Constraints
    ) -> None:
        super().__init__(options, rng)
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


class Repair:
    """Moves a point onto the feasible set, by the shortest steps that the slopes allow.

    It is Newton's method, with Broyden's (1965) update of the slopes while that makes headway.
    """

    def __init__(self, constraints: Constraints, variables: Variables) -> None:
        self.constraints, self.variables = constraints, variables
        self.is_equality = constraints.lower == constraints.upper
        limits = np.abs([constraints.lower, constraints.upper])
        self.limit_sizes = np.where(np.isfinite(limits), limits, 0).max(0)

    def __call__(self, point: Array, values: Array) -> Repaired:
        """`values` are the constraints' at `point`. Failing, it gives the nearest miss."""
        variables, excess = self.variables, self.constraints.excess(values)
        best = Repaired(point, excess, not excess.any())
        if best.feasible or not variables.dimension:
            return best._replace(feasible=self._is_met(excess, self.limit_sizes))
        here, slopes, stalls = variables.scaled(point), None, 0
        for _ in range(MOST_STEPS):
            if slopes is None:
                slopes = self._slopes(point, here, values)
                sizes = self.limit_sizes + np.abs(slopes).sum(1)
                if self._is_met(excess, sizes):
                    return Repaired(point, excess, True)
            step = self._step(point, here, values, slopes, TOLERANCE / 10 * sizes)
            if step is None and stalls:
                break
            before = here, values, excess.sum()
            if step is not None:
                point = variables.points((here + step)[None])[0]
                here, values = variables.scaled(point), self.constraints.values(point[None])[0]
                excess = self.constraints.excess(values)
            if self._is_met(excess, sizes):
                return Repaired(point, excess, True)
            if excess.sum() < best.excess.sum():
                best = Repaired(point, excess, False)
            moved = here - before[0]
            if excess.sum() < before[2] / 2 and np.isfinite(values).all() and moved @ moved:
                slopes += np.outer(values - before[1] - slopes @ moved, moved / (moved @ moved))
            else:
                slopes, stalls = None, stalls + (excess.sum() >= 0.9 * before[2])
                if stalls == MOST_STALLS:
                    break
        return best

    def _is_met(self, excess: Array, sizes: Array) -> bool:
        return bool((excess <= TOLERANCE * sizes * self.is_equality).all())

    def _slopes(self, point: Array, here: Array, values: Array) -> Array:
        """The differences go inwards, so constraints see only points that the bounds allow."""
        variables = self.variables
        free = np.flatnonzero(variables.free)
        inwards = np.where(here > 0, -1.0, 1.0)
        moved = variables.points((here + DIFFERENCE * inwards)[None])[0, free]
        neighbours = np.tile(point, (len(free), 1))
        neighbours[np.arange(len(free)), free] = np.where(
            variables.integer[free],
            np.clip(point[free] + inwards, variables.lower[free], variables.upper[free]),
            moved,
        )
        changed = self.constraints.values(neighbours)
        with np.errstate(all="ignore"):
            slopes = (changed - values).T / (variables.scaled(neighbours).diagonal() - here)
        return np.where(np.isfinite(slopes), slopes, 0)

    def _step(
        self, point: Array, here: Array, values: Array, slopes: Array, margin: Array
    ) -> Array | None:
        """Integers move only if the other variables cannot do it alone."""
        integer = self.variables.integer[self.variables.free]
        step = np.zeros(len(here))
        if not integer.all():
            found = self._shortest(here[~integer], values, slopes[:, ~integer], margin)
            if found is not None:
                step[~integer] = found
                return step
        found = self._shortest(here, values, slopes, margin) if integer.any() else None
        if found is None:
            return None
        widths = self.variables.steps(point)
        counts = np.divide(found, widths, out=step, where=widths > 0)
        # A move that rounding would undo becomes a whole step.
        if 0 < np.abs(counts).max() < 1:
            longest = np.abs(counts).argmax()
            found[integer] = 0
            found[longest] = np.copysign(widths[longest], counts[longest])
        return found

    def _shortest(self, here: Array, values: Array, slopes: Array, margin: Array) -> Array | None:
        """It aims a little inside an inequality, which then holds in spite of rounding."""
        lower, upper = self.constraints.lower, self.constraints.upper
        walls = np.eye(len(here))
        rows = np.concatenate([slopes, -slopes, walls, -walls])
        for inset in (np.where(self.is_equality, -margin, margin), -margin):
            with np.errstate(invalid="ignore"):
                needs = [lower + inset - values, values - upper + inset, -1 - here, here - 1]
            if (step := least_distance(rows, np.concatenate(needs))) is not None:
                return step
        return None


def least_distance(rows: Array, needs: Array) -> Array | None:
    """The shortest x with rows @ x >= needs, if there is one (Lawson and Hanson, 1974)."""
    lengths = np.hypot.reduce(rows, axis=1, initial=0)
    if (needs[lengths == 0] > 0).any() or (needs == np.inf).any():
        return None
    kept = (lengths > 0) & np.isfinite(needs)
    rows, needs = rows[kept] / lengths[kept, None], needs[kept] / lengths[kept]
    if (size := needs.max()) <= 0:
        return None
    # In units of the largest need, so that a tiny step is as exact as a long one.
    near = needs > -1e6 * size
    system = np.vstack([rows[near].T, needs[near] / size])
    goal = np.zeros(len(system))
    goal[-1] = 1
    try:
        residual = system @ nnls(system, goal)[0] - goal
    except RuntimeError:  # it ran out of iterations
        return None
    return -size * residual[:-1] / residual[-1] if residual[-1] < -1e-10 else None
