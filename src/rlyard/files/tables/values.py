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
