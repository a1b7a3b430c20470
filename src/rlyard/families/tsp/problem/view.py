"""What a solver is given, and what it has to return. rlyard.tsp exports these names."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from rlyard.families.tsp.problem.checker import as_tour, edge_lengths, tour_length
from rlyard.families.tsp.problem.instance import Floats, Instance, Tour

_EDGES_AT_ONCE = 1_000_000


class Problem:
    """One instance, whose cities are numbered from 0. Its arrays are read-only."""

    def __init__(self, instance: Instance) -> None:
        self._instance = replace(instance, data=instance.data.copy())  # never the checker's own

    def __repr__(self) -> str:
        return f"<tsp.Problem {self.name}: {self.size} cities>"

    @property
    def name(self) -> str:
        """As in the column `instance` of the scores."""
        return self._instance.name

    @property
    def size(self) -> int:
        """The number of cities."""
        return len(self._instance)

    @cached_property
    def coordinates(self) -> Floats | None:
        """(size, 2): x and y, or latitude and longitude. None if there is only a matrix."""
        return _read_only(self._instance.data.copy()) if self._instance.has_coordinates else None

    @cached_property
    def unit_square(self) -> Floats | None:
        """(size, 2): a flat map in the unit square, with one scale for both axes. Or None."""
        instance = self._instance
        return _read_only(instance.in_unit_square()) if instance.has_coordinates else None

    def distances(self) -> Floats:
        """A new (size, size) matrix, under the instance's own rule of distance and rounding."""
        flat = np.empty(self.size**2)
        for first in range(0, len(flat), _EDGES_AT_ONCE):
            edges = np.arange(first, min(first + _EDGES_AT_ONCE, len(flat)))
            flat[edges] = edge_lengths(self._instance, *np.divmod(edges, self.size))
        flat[:: self.size + 1] = 0
        return flat.reshape(self.size, self.size)


Solver: TypeAlias = Callable[[Sequence[Problem]], Iterable[Any]]
"""Takes one or more problems of one size, and returns a tour for each: every city's number once."""


def cost(problem: Problem, tour: Any) -> float:
    """The length of the closed tour, by the checker. An invalid tour raises a ValueError."""
    return tour_length(problem._instance, as_tour(tour, problem.size))


def instance_of(problem: Problem) -> Instance:
    """For the packaged methods, whose compiled loops work on the instance itself."""
    return problem._instance


def one_by_one(solve: Callable[[Instance], Tour]) -> Solver:
    return lambda problems: [solve(instance_of(problem)) for problem in problems]


def _read_only(array: Floats) -> Floats:
    array.flags.writeable = False
    return array
