"""Reads cities from an array or a DataFrame."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rlyard.contract import InputError
from rlyard.families.tsp.files.table import LIMIT, read_table
from rlyard.families.tsp.files.tsplib import Problem
from rlyard.families.tsp.files.values import checked_instance, is_plain_matrix
from rlyard.files.tables.columns import Layout, as_ids, offered_layouts
from rlyard.files.tables.sheet import Row
from rlyard.files.tables.values import InvalidRow
from rlyard.files.tables.workbook import frame_as_sheet
from rlyard.files.tsplib import LARGEST_MATRIX


def read_array(cities: ArrayLike, layout: Layout) -> Problem:
    try:
        given = np.asarray(cities)
        rows = len(given) if given.ndim else 0
        if layout == "matrix" and rows > LARGEST_MATRIX:
            raise InputError(f"cities: has {rows:,} cities; the limit is {LARGEST_MATRIX:,}")
        LIMIT.check("cities", rows)
        values = given.astype(np.float64, casting="same_kind")
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError("cities: expected a file's path, or rows of real numbers") from error
    if rows == 0 or values.shape != (rows, rows if layout == "matrix" else 2):
        raise InputError(
            f"cities: has the shape {values.shape}; expected (n, 2),"
            " or (n, n) with layout='matrix', and at least one city"
        )
    notes: list[str] = []
    try:
        instance = checked_instance("cities", layout, values, notes)
    except InvalidRow as error:
        raise InputError(f"cities, row {error.index}: {error.cause}") from None
    return Problem(instance, list(range(rows)), notes=tuple(notes))


def read_frame(
    frame: Any, layout: Layout | None, choices: Mapping[str, str], wants_names: bool
) -> Problem:
    """One that is no more than an array of what `layout` says keeps an array's ids, its rows from
    0, unless the caller `wants_names`."""
    LIMIT.check("cities", len(frame))
    top, side = [str(name) for name in frame.columns], [str(name) for name in frame.index]
    is_numeric = not choices and all(dtype.kind in "biuf" for dtype in frame.dtypes)
    is_labelled = len(top) == len(set(top)) == len(side) and set(top) == set(side)
    is_square = layout == "matrix" or (layout is None and is_labelled and len(top) > 2)
    if is_numeric and is_square and len(top) == len(side) and (is_labelled or not {*top} & {*side}):
        column = {name: at for at, name in enumerate(top)}
        order = [column[name] for name in side] if is_labelled else list(range(len(top)))
        problem = read_array(frame.to_numpy(dtype=float, na_value=np.nan)[:, order], "matrix")
        names = side if frame.index.dtype.kind != "i" else top
        is_plain = order == sorted(order) and is_plain_matrix(problem.instance)
        if (layout and is_plain and not wants_names) or len(set(names)) < len(names):
            return problem
        return replace(problem, ids=as_ids(side if is_labelled else names))
    if is_numeric and len(top) == 2 and layout != "matrix":
        stated = offered_layouts(Row(1, top))
        is_plain = not stated or stated in ({layout or "xy": [0, 1]}, {"xy": [1, 0]})
        if is_plain and not (wants_names and frame.index.dtype.kind != "i"):
            if stated == {"xy": [1, 0]} and layout == "lonlat":
                layout = "latlon"
            return read_array(frame.to_numpy(dtype=float, na_value=np.nan), layout or "xy")
    return read_table(frame_as_sheet("cities", frame), layout, choices, True, first_id=0)
