"""Between a user's bounds and costs, and the optimisers' box and finite numbers."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
HUGE = 1e290  # sums and differences of thousands of such costs are still finite
WORST = 100 * HUGE


class Box:
    """Maps [-1, 1]^D onto the bounds of the variables."""

    def __init__(self, lower: Array, upper: Array) -> None:
        self.lower, self.upper = lower, upper
        # Halved first, because upper - lower may overflow.
        self._centre = lower / 2 + upper / 2
        self._half_width = upper / 2 - lower / 2
        self._is_centred = bool((lower == -upper).all())

    def points(self, scaled: Array) -> Array:
        if self._is_centred:  # as the suites' boxes are. Rounding then leaves no point outside
            return scaled * self.upper
        with np.errstate(over="ignore", under="ignore"):
            return np.clip(self._centre + self._half_width * scaled, self.lower, self.upper)


def tame(costs: ArrayLike) -> Array:
    """Keeps the order of the costs, with NaN and either infinity last, and none above WORST."""
    tamed = np.array(costs, dtype=np.float64)
    finite = np.isfinite(tamed)
    huge = finite & (np.abs(tamed) > HUGE)
    tamed[huge] = np.copysign(HUGE * (1 + np.log(np.abs(tamed[huge]) / HUGE)), tamed[huge])
    tamed[~finite] = WORST
    return tamed
