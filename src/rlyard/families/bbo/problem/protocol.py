"""What a solver is given, and what it offers. rlyard.bbo exports these."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True, kw_only=True, eq=False)
class Problem:
    """All that a solver is told before a run."""

    dimension: int
    """The number of variables."""
    lower: NDArray[np.float64]
    """The least value of each variable."""
    upper: NDArray[np.float64]
    """The greatest value of each variable."""
    budget: int
    """The number of points that the run may evaluate."""
    generator: np.random.Generator
    """The run's own source of randomness."""


class Search(Protocol):
    """One run. It is asked and told in turn, until the budget is spent or the problem solved."""

    def ask(self) -> ArrayLike | None:
        """Points [n, dimension] within the bounds, with n from 1 to the budget; or None to stop.

        The last generation may cross the budget, and is cut there.
        """

    def tell(self, costs: NDArray[np.float64], /) -> None:
        """Takes the finite costs [n] of all the points asked. The last generation is not told."""


Solver: TypeAlias = Callable[[Problem], Search | None]
"""Starts a search for each run, or returns None to decline the problem's task."""
