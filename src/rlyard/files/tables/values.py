"""Checks on the numbers of a table or an array."""

import numpy as np
from numpy.typing import NDArray

from rlyard.files.tables.sheet import Floats


class InvalidRow(ValueError):
    def __init__(self, index: int, cause: str) -> None:
        super().__init__(cause)
        self.index, self.cause = index, cause


def refuse(values: Floats, faults: NDArray[np.bool_], cause: str) -> None:
    """Names the first of the values that `faults` marks."""
    if faults.any():
        place = np.unravel_index(faults.argmax(), faults.shape)
        raise InvalidRow(int(place[0]), f"{values[place]:g} {cause}")


def check_degrees(values: Floats) -> None:
    swapped = "is no latitude; are latitude and longitude swapped?"
    refuse(values, np.abs(values[:, :1]) > 90, swapped)
    refuse(values, np.abs(values) > 360, "is no longitude")


def look_like_degrees(points: Floats) -> bool:
    """In range, and with the decimals of a map. Fewer will do in a patch far from the origin."""
    largest = np.abs(points).max(axis=0)
    is_patch = bool((np.ptp(points, axis=0) < 0.3 * largest).any())
    if largest.min() > 90 or not 1 < largest.max() <= (360 if is_patch else 180):
        return False
    scaled = points * (2 if is_patch else 10)
    return bool((np.abs(scaled - np.round(scaled)) > 1e-6).mean() >= 0.5)


def mirrored(values: Floats, notes: list[str]) -> Floats:
    """A triangle holds both ways. The other half of its square is NaN, or all zeros."""
    for turned in (values, values.T):
        if len(values) < 2 or not (np.isnan(turned[0, 1]) or turned[0, 1] == 0):
            continue
        is_below = np.tri(len(values), k=-1, dtype=bool)
        given, rest = turned[is_below], turned.T[is_below]
        is_zeroed = len(values) > 2 and not rest.any() and 2 * np.count_nonzero(given) > len(given)
        if is_zeroed:
            notes.append("One half of the matrix is all zeros, so the other was taken both ways.")
        if is_zeroed or np.isnan(rest).all():
            return np.where(is_below, turned, turned.T)
    return values
