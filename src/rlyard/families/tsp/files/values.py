"""Checks a user's numbers, from a table or an array, and makes an instance of them."""

import numpy as np

from rlyard.families.tsp.problem.instance import Floats, Instance, Rule
from rlyard.files.tables.columns import Layout
from rlyard.files.tables.values import check_degrees, refuse

RULES: dict[Layout, Rule] = {"xy": "euclidean", "latlon": "great_circle", "matrix": "EXPLICIT"}
LARGEST_VALUE = 1e300  # a tour's length has to be a number too


def checked_instance(name: str, layout: Layout, values: Floats) -> Instance:
    """`values` has two columns, or is square for a matrix."""
    if layout == "matrix":
        values = values.copy()
        np.fill_diagonal(values, 0)  # no tour uses it, and people put anything there
    refuse(values, ~(np.abs(values) <= LARGEST_VALUE), "is not a finite number of at most 1e300")
    if layout == "latlon":
        check_degrees(values)
    if layout == "matrix":
        cause = "differs from the way back: an asymmetric matrix is not supported"
        refuse(values, ~np.isclose(values, values.T, rtol=1e-9, atol=0), cause)
        values = np.minimum(values, values.T)
    return Instance(name, RULES[layout], values)
