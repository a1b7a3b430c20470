"""Reads cities from a CSV or text table."""

from pathlib import Path

from rlyard.families.tsp.files.tsplib import Problem
from rlyard.families.tsp.files.values import checked_instance
from rlyard.files.tables.columns import Layout, place_ids
from rlyard.files.tables.places import find_places
from rlyard.files.tables.sheet import read_sheet
from rlyard.files.tables.values import InvalidRow


def read_table(path: Path, text: str, layout: Layout | None = None) -> Problem:
    """`layout` says what the numbers are where no header does."""
    sheet = read_sheet(path, text)
    rows, columns, _ = find_places(sheet, layout)
    try:
        instance = checked_instance(path.stem, columns.layout, sheet.numbers(rows, columns.values))
    except InvalidRow as error:
        raise sheet.error(rows[error.index], error.cause) from None
    ids = place_ids(sheet, rows, columns)
    return Problem(instance, ids, notes=tuple(dict.fromkeys(sheet.notes)))
