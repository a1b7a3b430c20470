"""Checks a user's numbers, from a table or an array, and makes an instance of them."""

import numpy as np

from rlyard.families.tsp.problem.instance import Floats, Instance
from rlyard.files.tables.columns import Layout
from rlyard.files.tables.values import check_degrees, look_like_degrees, mirrored, refuse

LARGEST_VALUE = 1e300  # a tour's length has to be a number too
_NOT_FINITE = "is not a finite number of at most 1e300"


def checked_instance(name: str, layout: Layout, values: Floats, notes: list[str]) -> Instance:
    """`values` has two columns, or is square for a matrix. What is assumed is added to `notes`."""
    if layout == "matrix":
        return Instance(name, "EXPLICIT", _checked_matrix(values.copy(), notes))
    refuse(values, ~(np.abs(values) <= LARGEST_VALUE), _NOT_FINITE)
    if layout == "xy":
        return Instance(name, "euclidean", values)
    values = values[:, ::-1].copy() if layout == "lonlat" else values
    check_degrees(values)
    return Instance(name, "great_circle", values)


def is_plain_matrix(instance: Instance) -> bool:
    """With neither one-way costs nor forbidden legs."""
    return bool(np.isfinite(instance.data).all()) and np.array_equal(instance.data, instance.data.T)


def degrees_note(instance: Instance, is_tsplib: bool) -> list[str]:
    if instance.is_geographic or not (
        instance.has_coordinates and look_like_degrees(instance.data)
    ):
        return []
    advice = "If x is the longitude, give --layout lonlat; if it is the latitude, --layout latlon."
    if is_tsplib:
        advice = "For kilometres, give them as a table with the headings lat and lon."
    return [f"The coordinates look like degrees, but were measured as a plane. {advice}"]


def _checked_matrix(values: Floats, notes: list[str]) -> Floats:
    np.fill_diagonal(values, 0)  # no tour uses it, and people put anything there
    values = mirrored(values, notes)
    is_sound = (np.abs(values) <= LARGEST_VALUE) | (values == np.inf)
    refuse(values, ~is_sound, f"{_NOT_FINITE}; write inf for a forbidden leg")
    if np.array_equal(values, values.T):
        return values
    # Single precision leaves about seven digits. Whole numbers that differ are meant to.
    tolerance = 1e-9 if np.array_equal(values, np.round(values)) else 1e-5
    if not np.allclose(values, values.T, rtol=tolerance, atol=0):
        notes.append("The matrix differs by direction: a row holds the legs from its city.")
        return values
    if not np.allclose(values, values.T, rtol=1e-9, atol=0):
        notes.append("The matrix is symmetric but for rounding, and was read as symmetric.")
    return np.minimum(values, values.T)
