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
    """In range, with the decimals of a map, and in a patch that lies far from the origin."""
    largest = np.abs(points).max(axis=0)
    has_decimals = (np.abs(points * 100 - np.round(points * 100)) > 1e-6).mean() >= 0.5
    is_patch = (np.ptp(points, axis=0) < 0.7 * largest).any()
    return bool(largest.min() <= 90 and 1 < largest.max() <= 180 and has_decimals and is_patch)
