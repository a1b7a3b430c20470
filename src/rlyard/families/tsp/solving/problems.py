"""Turns what a user hands over, be it a file, a DataFrame or an array, into a problem."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import cast, get_args

from numpy.typing import ArrayLike

from rlyard.contract import InputError
from rlyard.families.tsp.files.frames import read_array, read_frame
from rlyard.families.tsp.files.table import LIMIT, read_table
from rlyard.families.tsp.files.tsplib import Problem, read_tsplib
from rlyard.families.tsp.files.values import degrees_note
from rlyard.files.tables.columns import Layout, parse_choices
from rlyard.files.tables.opening import naming_the_sheet, open_file
from rlyard.files.tables.sheet import Sheet, read_sheet
from rlyard.files.tsplib import looks_like_tsplib

Cities = str | os.PathLike[str] | ArrayLike
Choices = str | Mapping[str, str] | None


def load_problem(
    cities: Cities,
    layout: str | None = None,
    columns: Choices = None,
    sheet: str | None = None,
    wants_names: bool = False,
) -> Problem:
    if layout not in (None, *get_args(Layout)):
        raise InputError(f"layout {layout!r} is unknown; choose from {', '.join(get_args(Layout))}")
    chosen = cast(Layout | None, layout)
    choices = parse_choices(columns) if isinstance(columns, str) else dict(columns or {})
    if isinstance(cities, str | os.PathLike):
        problem = _from_file(Path(cities), chosen, choices, sheet, wants_names)
        problem = replace(problem, source=str(cities))
    elif sheet is not None:
        raise InputError("sheet: only an Excel workbook has sheets")
    elif hasattr(cities, "columns") and hasattr(cities, "index"):
        problem = read_frame(cities, chosen, choices, wants_names)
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
    wants_names: bool,
) -> Problem:
    opened = open_file(path, sheet, LIMIT)
    if isinstance(opened, Sheet):
        with naming_the_sheet(opened):
            return read_table(opened, layout, choices, wants_names)
    if not looks_like_tsplib(opened):
        return read_table(read_sheet(path, opened), layout, choices, wants_names)
    if layout or choices:
        given = "layout" if layout else "columns"
        raise InputError(f"{path}: a TSPLIB file states its own distances, so give no {given}")
    return read_tsplib(path, opened, takes_routes=True)
