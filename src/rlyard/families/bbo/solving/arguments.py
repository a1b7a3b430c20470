"""Checks what a caller gives to minimize and Minimizer."""

import numbers
from typing import Any

import numpy as np

from rlyard.contract import InputError
from rlyard.families.bbo.problems.box import Array, Box
from rlyard.families.bbo.settings import MOST_DIMENSIONS

Seed = int | np.random.Generator | None


def checked_box(bounds: Any) -> Box:
    pairs = _pairs(bounds)
    for position, (low, high) in enumerate(pairs):
        if not np.isfinite([low, high]).all():
            raise InputError(f"bounds[{position}] is ({low}, {high}); both must be finite numbers")
        if low > high:
            raise InputError(f"bounds[{position}] is ({low}, {high}); the lower bound comes first")
    box = Box(*pairs.T)
    if box.dimension > MOST_DIMENSIONS:
        raise InputError(
            f"bounds leave {box.dimension} variables free; the limit is {MOST_DIMENSIONS}"
        )
    return box


def _pairs(bounds: Any) -> Array:
    expected = "bounds should be a (lower, upper) pair of numbers for each variable, or a Bounds"
    try:
        if hasattr(bounds, "lb") and hasattr(bounds, "ub"):
            bounds = np.stack(np.broadcast_arrays(*np.atleast_1d(bounds.lb, bounds.ub)), -1)
        given = np.array(bounds if hasattr(bounds, "__array__") else list(bounds))
        if given.dtype.kind in "cSU":
            raise TypeError
        pairs = given.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{expected}; got {bounds!r:.60}") from None
    if not pairs.size:
        raise InputError("bounds are empty; there is no variable to search")
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise InputError(f"{expected}, as in [(0, 1), (-5, 5)]; got the shape {pairs.shape}")
    return pairs


def checked_budget(budget: Any) -> int:
    """1e4 is as good as 10000."""
    is_number = isinstance(budget, numbers.Real) and not isinstance(budget, bool)
    if not (is_number and budget >= 1 and float(budget).is_integer()):
        raise InputError(
            f"budget should be a whole number of evaluations, 1 or more; got {budget!r}"
        )
    return int(budget)


def checked_generator(seed: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(
            f"seed should be a whole number from 0, a NumPy Generator or None; got {seed!r}"
        ) from None
