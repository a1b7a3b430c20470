"""Reads the cells that hold the lengths of legs."""

import re

import numpy as np

from rlyard.contract import InputError
from rlyard.files.tables.sheet import Floats, Row, Sheet, is_number
from rlyard.files.tsplib import LARGEST_MATRIX

BLANKS = frozenset(
    ("", "-", "\u2013", "\u2014", "x", "X", "nan", "NaN", "NA", "N/A", "n/a", "#N/A")
)
_FORBIDDEN = re.compile(r"\+?(inf|infinity|∞)", re.I)


def is_entry(cell: str) -> bool:
    """Whether a matrix could hold it. An x is more often a name."""
    is_blank = cell in BLANKS and cell not in ("x", "X")
    return is_blank or is_number(cell) or _FORBIDDEN.fullmatch(cell) is not None


def read_lengths(sheet: Sheet, rows: list[Row], columns: list[int]) -> Floats:
    """`inf` forbids a leg."""
    forbidden, rows = {}, list(rows)
    for at, row in enumerate(rows):
        if re.search("inf|∞", "".join(row.cells), re.I):
            marks = [_FORBIDDEN.fullmatch(row.cell(column)) is not None for column in columns]
            rows[at] = Row(
                row.line,
                [_FORBIDDEN.sub("0", cell) if is_entry(cell) else cell for cell in row.cells],
            )
            forbidden[at] = marks
    values = sheet.numbers(rows, columns)
    for at, marks in forbidden.items():
        values[at, np.array(marks)] = np.inf
    for at, position in np.argwhere(values < 0) if not sheet.allows_negative else ():
        raise sheet.error(rows[at], f"{values[at, position]:g} is negative")
    return values


def check_size(sheet: Sheet, size: int) -> None:
    if size > LARGEST_MATRIX:
        raise InputError(f"{sheet.path}: has {size:,} places; a matrix may have {LARGEST_MATRIX:,}")
