"""What a solver is given, and what it has to return. rlyard.vrp exports these names."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, TypeAlias

import numpy as np

from rlyard.families.vrp.problem import checker
from rlyard.families.vrp.problem.instance import Floats, Instance


class Problem:
    """One instance. Place 0 is the depot, the customers follow, and each array has a row a place.

    Attributes:
        name: As in the column `instance` of the scores.
        customers: The range of their numbers.
        end: The place at which routes end, usually 0. None if they end at their last customer.
        vehicles: The most routes, or None.
        capacity: The most that a route's demands may add up to.
        demands: 0 for a place that is no customer.
        windows: The earliest and the latest start of service: 0 and inf where there is no limit.
        service: The time spent at each place.
        coordinates: x and y, or latitude and longitude. None if there is only a matrix.
    """

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        own, size = deepcopy(instance), len(instance)  # a solver may change these arrays
        self.name, self.customers, self.end = own.name, own.customers, own.end
        self.vehicles, self.capacity, self.coordinates = own.vehicles, own.capacity, own.coordinates
        self.demands: Floats = own.demands
        self.demands[[0, own.end or 0]] = 0
        self.windows = np.tile([0, np.inf], (size, 1)) if own.windows is None else own.windows
        self.service = np.zeros(size) if own.service is None else own.service

    def __repr__(self) -> str:
        return f"<vrp.Problem {self.name}: {len(self.customers)} customers>"

    def distances(self) -> Floats:
        """A new matrix, from row to column. inf forbids a leg."""
        places = np.arange(len(self._instance))
        return checker.leg_distances(self._instance, places[:, None], places)

    def durations(self) -> Floats:
        """Likewise for the time that each leg takes."""
        places = np.arange(len(self._instance))
        return checker.leg_durations(self._instance, places[:, None], places)


Solver: TypeAlias = Callable[[Problem], Any]
"""Returns the routes: for each a list of its customers in order, without the depot."""


def cost(problem: Problem, routes: Any) -> float:
    """The total distance, by the checker. Routes that break a rule raise a ValueError."""
    instance = problem._instance
    return checker.feasible_cost(instance, checker.as_routes(routes, instance))


def instance_of(problem: Problem) -> Instance:
    """For the packaged methods, whose compiled loops work on the instance itself."""
    return problem._instance
