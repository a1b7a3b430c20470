"""Turns what a user hands over, be it a file, a DataFrame or an array, into a problem."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast, get_args

import numpy as np
from numpy.typing import ArrayLike

from rlyard.contract import InputError
from rlyard.families.tsp.files.table import LIMIT, read_table
from rlyard.families.tsp.files.tsplib import NamedInstance, read_tsplib
from rlyard.families.tsp.files.values import checked_instance, degrees_note
from rlyard.files.tables.columns import Layout, as_ids, offered_layouts, parse_choices
from rlyard.files.tables.limits import read_limited
from rlyard.files.tables.opening import naming_the_sheet, open_file
from rlyard.files.tables.sheet import Row, Sheet
from rlyard.files.tables.values import InvalidRow
from rlyard.files.tables.workbook import frame_as_sheet, names_its_rows
from rlyard.files.tsplib import LARGEST_MATRIX, looks_like_tsplib

Cities = str | os.PathLike[str] | ArrayLike
Choices = str | Mapping[str, str] | None


def load_problem(
    cities: Cities,
    layout: str | None = None,
    columns: Choices = None,
    sheet: str | None = None,
) -> NamedInstance:
    if layout not in (None, *get_args(Layout)):
        raise InputError(f"layout {layout!r} is unknown; choose from {', '.join(get_args(Layout))}")
    chosen = cast(Layout | None, layout)
    choices = parse_choices(columns) if isinstance(columns, str) else dict(columns or {})
    if isinstance(cities, str | os.PathLike):
        problem = _from_file(Path(cities), chosen, choices, sheet)
        problem = replace(problem, source=str(cities))
    elif sheet is not None:
        raise InputError("sheet: only an Excel workbook has sheets")
    elif hasattr(cities, "columns") and hasattr(cities, "index"):
        problem = read_frame(cities, chosen, choices)
    elif choices:
        raise InputError("columns: an array has no headings to choose from")
    else:
        problem = read_array(cities, chosen or "xy")
    LIMIT.check(problem.source, len(problem.instance))
    note = degrees_note(problem.instance, is_tsplib=problem.instance.rule.isupper())
    return replace(problem, notes=(*problem.notes, *note))


def _from_file(
    path: Path,
    layout: Layout | None,
    choices: Mapping[str, str],
    sheet: str | None,
) -> NamedInstance:
    opened = open_file(path, sheet, LIMIT)
    if isinstance(opened, Sheet):
        with naming_the_sheet(opened):
            return read_table(opened, layout, choices)
    if not looks_like_tsplib(opened):
        return read_table(read_limited(path, opened, LIMIT), layout, choices)
    if layout or choices:
        given = "layout" if layout else "columns"
        raise InputError(f"{path}: a TSPLIB file states its own distances, so give no {given}")
    return read_tsplib(path, opened, takes_routes=True)


def read_array(cities: ArrayLike, layout: Layout) -> NamedInstance:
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
    return NamedInstance(instance, list(range(rows)), notes=tuple(notes))


def read_frame(frame: Any, layout: Layout | None, choices: Mapping[str, str]) -> NamedInstance:
    """Reads a DataFrame. Where it names no cities, their ids are an array's: its rows from 0."""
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
        if len(set(names)) < len(names):
            return problem
        return replace(problem, ids=as_ids(side if is_labelled else names))
    if is_numeric and len(top) == 2 and layout != "matrix":
        stated = offered_layouts(Row(1, top))
        is_plain = not stated or stated in ({layout or "xy": [0, 1]}, {"xy": [1, 0]})
        is_named = names_its_rows(frame)
        if is_plain and not (is_named and len(set(side)) < len(side)):  # a table tells twins apart
            if stated == {"xy": [1, 0]} and layout == "lonlat":
                layout = "latlon"
            problem = read_array(frame.to_numpy(dtype=float, na_value=np.nan), layout or "xy")
            return replace(problem, ids=as_ids(side)) if is_named else problem
    return read_table(frame_as_sheet("cities", frame), layout, choices, first_id=0)
