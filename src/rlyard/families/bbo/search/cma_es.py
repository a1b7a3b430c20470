"""CMA-ES from pycma (Hansen), restarted with a growing population (Auger and Hansen, 2005)."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from rlyard.contract import Settings
from rlyard.families.bbo.problem.box import WORST, Array

MARGIN = 0.1  # the share of the half-width over which the map into the box bends
_WARNINGS_LOCK = threading.RLock()


class CmaSettings(Settings):
    step_size: float = Field(0.2, gt=0, le=1)
    """The step at each start, as a share of the box's width."""
    growth: float = Field(2.0, ge=1, le=10)
    """The factor by which the population grows at each restart."""


class RestartingCma:
    """One episode in [-1, 1]^D, in NumPy alone. The caller counts the budget."""

    def __init__(self, settings: CmaSettings, dimension: int, rng: np.random.Generator) -> None:
        self.settings, self.dimension, self.rng = settings, dimension, rng
        self.width = max(2, dimension)  # pycma needs two variables; a spare one does no harm
        self.size = float(4 + int(3 * np.log(self.width)))
        self.strategy: Any = None

    @property
    def between_runs(self) -> bool:
        return self.strategy is None

    def ask(self) -> Array:
        with _quiet():
            self.strategy = self.strategy or self._new_strategy()
            self.asked = self.strategy.ask()
        return into_box(np.array(self.asked)[:, : self.dimension])

    def tell(self, costs: Array) -> None:
        with _quiet():
            if not self.strategy.countiter:
                self._scale_tolerances(costs)
            self.strategy.tell(self.asked, costs.tolist())
            if self.strategy.stop():
                # A run that found no slope at all needs another start, and not more points.
                self.size *= self.settings.growth if self.strategy.countiter > 3 else 1
                self.strategy = None

    def _new_strategy(self) -> Any:
        import cma

        options = {
            "popsize": int(self.size),
            "randn": partial(_normal, self.rng),
            "seed": np.nan,  # which keeps pycma away from NumPy's global generator
            "maxiter": np.inf,
            "maxstd": 2 / 3,  # a third of the box, as pycma sets it when it is given bounds
            "tolx": 1e-13,
            "verbose": -9,
            "signals_filename": "",
        }
        start = self.rng.uniform(-0.8, 0.8, self.width)
        return cma.CMAEvolutionStrategy(start, 2 * self.settings.step_size, options)

    def _scale_tolerances(self, costs: Array) -> None:
        """pycma's are absolute, and would end at once a search whose costs are all tiny."""
        usable = costs[costs < WORST]
        spread = min(1.0, float(np.ptp(usable))) if len(usable) > 1 else 1.0
        self.strategy.opts.set({"tolfun": 1e-11 * spread, "tolfunhist": 1e-12 * spread})


@contextmanager
def _quiet() -> Iterator[None]:
    """The warning filters are global, and two threads that swap them can leave them off."""
    with _WARNINGS_LOCK, warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


def _normal(rng: np.random.Generator, *shape: int) -> Array:
    return rng.standard_normal(shape)


def into_box(points: Array) -> Array:
    """Mirrors at the bounds, with a smooth bend, so that an optimum on a bound is an easy one.

    pycma's own BoundTransform has this shape, but takes one point at a time.
    """
    reach = 1 + MARGIN
    laps = np.round(points / (2 * reach))
    folded = (points - 2 * reach * laps) * (1 - 2 * (laps % 2))
    size = np.abs(folded)
    bent = np.copysign(1 - (reach - size) ** 2 / (4 * MARGIN), folded)
    return np.where(size > 1 - MARGIN, bent, folded)
