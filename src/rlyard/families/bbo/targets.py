"""A run's record, and the scores that COCO's targets give it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TARGETS = 10 ** np.linspace(2, -8, 51)
FINAL_TARGET = 1e-8


class Run(NamedTuple):
    """Each evaluation that lowered the best error, counted from 1, and the error that it left."""

    evaluations: NDArray[np.int64]
    errors: NDArray[np.float64]

    @classmethod
    def from_errors(cls, errors: NDArray[np.float64], end: float = FINAL_TARGET) -> "Run":
        """Takes every evaluation's error. The run ends at the first that is `end` or less."""
        best = np.minimum.accumulate(errors)
        earlier = np.concatenate([[np.inf], best[:-1]])
        found = np.flatnonzero((best < earlier) & (earlier > end))
        return cls(found + 1, best[found])

    @property
    def error(self) -> float:
        """As in COCO, errors below the final target are not told apart."""
        return max(float(self.errors[-1]), FINAL_TARGET)

    @property
    def log_error(self) -> float:
        return math.log10(self.error)

    @property
    def targets_reached(self) -> float:
        return float(np.mean(self.errors[-1] <= TARGETS))

    def area(self, dimension: int, budget: int) -> float:
        """The mean share of targets over log(evaluations), from `dimension` to the budget."""
        return float(self.hits(dimension, budget)[1].sum() / len(TARGETS))

    def hits(self, dimension: int, budget: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """For each target that was reached: at which evaluation, and its part of the area."""
        firsts = np.searchsorted(-self.errors, -TARGETS)
        hits = self.evaluations[firsts[firsts < len(self.errors)]]
        if budget <= dimension:
            return hits, np.ones(len(hits))
        return hits, (np.log(budget / hits) / math.log(budget / dimension)).clip(max=1)

    def errors_after(self, evaluations: NDArray[np.int64]) -> NDArray[np.float64]:
        latest = np.searchsorted(self.evaluations, evaluations, side="right") - 1
        return np.maximum(self.errors[latest], FINAL_TARGET)
