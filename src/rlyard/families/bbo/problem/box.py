"""Between a user's bounds and costs, and the optimisers' box and finite numbers."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
HUGE = 1e290  # sums and differences of thousands of such costs are still finite
WORST = 100 * HUGE


class Box:
    """Maps [-1, 1]^D onto the variables that are free, and fills in those that are fixed."""

    def __init__(self, lower: Array, upper: Array) -> None:
        self.lower, self.upper, self.free = lower, upper, lower < upper
        self.dimension = int(self.free.sum())
        # Halved first, because upper - lower may overflow.
        self.centre, self.half_width = lower / 2 + upper / 2, upper / 2 - lower / 2

    def points(self, scaled: Array) -> Array:
        offsets = np.zeros((*scaled.shape[:-1], len(self.lower)))
        offsets[..., self.free] = scaled
        with np.errstate(over="ignore", under="ignore"):
            return np.clip(self.centre + self.half_width * offsets, self.lower, self.upper)


def tame(costs: ArrayLike) -> Array:
    """Keeps the order of the costs, with NaN and either infinity last, and none above WORST."""
    tamed = np.array(costs, dtype=np.float64)
    finite = np.isfinite(tamed)
    huge = finite & (np.abs(tamed) > HUGE)
    tamed[huge] = np.copysign(HUGE * (1 + np.log(np.abs(tamed[huge]) / HUGE)), tamed[huge])
    tamed[~finite] = WORST
    return tamed
