"""Checks a user's numbers, from a table or an array, and makes an instance of them."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rlyard.families.tsp.problem.instance import Floats, Instance, Rule

Layout: TypeAlias = Literal["xy", "latlon", "matrix"]
RULES: dict[Layout, Rule] = {"xy": "euclidean", "latlon": "great_circle", "matrix": "EXPLICIT"}
LARGEST_VALUE = 1e300  # a tour's length has to be a number too


class InvalidCity(ValueError):
    def __init__(self, index: int, cause: str) -> None:
        super().__init__(cause)
        self.index, self.cause = index, cause


def checked_instance(name: str, layout: Layout, values: Floats) -> Instance:
    """`values` has two columns, or is square for a matrix."""

    def refuse(faults: NDArray[np.bool_], cause: str) -> None:
        if faults.any():
            row, column = np.unravel_index(faults.argmax(), faults.shape)
            raise InvalidCity(int(row), f"{values[row, column]:g} {cause}")

    if layout == "matrix":
        values = values.copy()
        np.fill_diagonal(values, 0)  # no tour uses it, and people put anything there
    refuse(~(np.abs(values) <= LARGEST_VALUE), "is not a finite number of at most 1e300")
    if layout == "latlon":
        refuse(np.abs(values[:, :1]) > 90, "is no latitude; are latitude and longitude swapped?")
        refuse(np.abs(values) > 360, "is no longitude")
    if layout == "matrix":
        uneven = ~np.isclose(values, values.T, rtol=1e-9, atol=0)
        refuse(uneven, "differs from the way back: an asymmetric matrix is not supported")
        values = np.minimum(values, values.T)
    return Instance(name, RULES[layout], values)
