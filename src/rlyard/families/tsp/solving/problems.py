"""Turns what a user hands over, a file or an array, into a problem."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from rlyard.contract import InputError
from rlyard.families.tsp.files.table import read_table
from rlyard.families.tsp.files.tsplib import Problem, read_tsplib
from rlyard.families.tsp.files.values import RULES, checked_instance
from rlyard.files.tables.columns import Layout
from rlyard.files.tables.sheet import read_table_text
from rlyard.files.tables.values import InvalidRow
from rlyard.files.tsplib import LARGEST_MATRIX, looks_like_tsplib

MOST_CITIES = 200_000
Cities = str | os.PathLike[str] | ArrayLike


def load_problem(cities: Cities, layout: str | None) -> Problem:
    chosen = next((name for name in RULES if name == layout), None)
    if layout is not None and chosen is None:
        raise InputError(f"layout {layout!r} is unknown; choose from {', '.join(RULES)}")
    if isinstance(cities, str | os.PathLike):
        source, problem = str(cities), _from_file(Path(cities), chosen)
    else:
        source, problem = "cities", _from_array(cities, chosen or "xy")
    limit = MOST_CITIES if problem.instance.has_coordinates else LARGEST_MATRIX
    if len(problem.instance) > limit:
        raise InputError(f"{source}: has {len(problem.instance):,} cities; the limit is {limit:,}")
    return problem


def _from_file(path: Path, layout: Layout | None) -> Problem:
    text = read_table_text(path)
    if looks_like_tsplib(text):
        if layout is not None:
            raise InputError(f"{path}: a TSPLIB file states its own distances, so give no layout")
        return read_tsplib(path, text)
    if (lines := text.count("\n")) > 3 * MOST_CITIES:  # too many to read before refusing them
        raise InputError(f"{path}: has {lines:,} lines; the limit is {MOST_CITIES:,} cities")
    return read_table(path, text, layout)


def _from_array(cities: ArrayLike, layout: Layout) -> Problem:
    try:
        values = np.asarray(cities).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise InputError("cities: expected a file's path, or rows of real numbers") from error
    rows = len(values) if values.ndim else 0
    if rows == 0 or values.shape != (rows, rows if layout == "matrix" else 2):
        raise InputError(
            f"cities: has the shape {values.shape}; expected (n, 2),"
            " or (n, n) with layout='matrix', and at least one city"
        )
    try:
        return Problem(checked_instance("cities", layout, values), list(range(rows)))
    except InvalidRow as error:
        raise InputError(f"cities, row {error.index}: {error.cause}") from None
