"""The search's random numbers."""

from typing import Any

import numpy as np

from rlyard.families.vrp.search.legs import (
    inlined,
)


@inlined
def uniform(run: Any) -> float:
    run.random = run.random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(run.random >> np.uint64(33)) * 2.0**-31
