"""Checks on the options that several solvers share."""

import math
import numbers

from rlyard.contract import InputError


def check_search_options(seconds: float | None, seed: int) -> None:
    if seconds is not None and not (isinstance(seconds, numbers.Real) and 0 < seconds < math.inf):
        raise InputError(f"seconds should be a finite number above 0 (got {seconds!r})")
    if not (isinstance(seed, numbers.Integral) and 0 <= seed < 2**63):
        raise InputError(f"seed should be a whole number from 0 to 2**63 - 1 (got {seed!r})")
