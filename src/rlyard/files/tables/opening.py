"""Opens a user's file of places or distances. Its content tells the format."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from rlyard.contract import InputError
from rlyard.files.tables import limits
from rlyard.files.tables.geojson import looks_like_json, read_geojson
from rlyard.files.tables.limits import Limit
from rlyard.files.tables.sheet import WORKBOOKS, Sheet, read_sheet
from rlyard.files.tables.workbook import EXCEL, read_workbook
from rlyard.files.text import as_text, read_bytes
from rlyard.files.tsplib import LARGEST_MATRIX, looks_like_tsplib

_MATRIX = Limit(LARGEST_MATRIX, ("place", "places"), f"{LARGEST_MATRIX:,} places in a matrix")


def open_file(path: Path, sheet: str | None, limit: Limit) -> Sheet | str:
    """A workbook or GeoJSON as a sheet, and any other file as text."""
    if path.suffix.lower() in set(WORKBOOKS) - set(EXCEL):
        raise InputError(f"{path}: this kind of workbook is not read; save it as .xlsx or CSV")
    raw = read_bytes(path)
    if path.suffix.lower() in EXCEL or raw.startswith(b"PK\x03\x04"):
        return replace(read_workbook(path, raw, sheet, limit), nouns=limit.nouns)
    if sheet is not None:
        raise InputError(f"{path}: is no Excel workbook, so give no sheet")
    top = limits.ascii_of(raw[:100_000]).lstrip(" \t\n")
    if looks_like_json(top):
        limits.check_json(path, raw, limit)
        return replace(read_geojson(path, as_text(path, raw)), nouns=limit.nouns)
    check = limits.check_tsplib if looks_like_tsplib(top) else limits.check_table
    check(path, raw, limit)
    return as_text(path, raw)


def open_matrix(path: Path) -> Sheet:
    opened = open_file(path, None, _MATRIX)
    return read_sheet(path, opened) if isinstance(opened, str) else opened


@contextmanager
def naming_the_sheet(sheet: Sheet) -> Iterator[None]:
    """An error says which of several sheets was read, since the places may be on another."""
    which = "".join(f". {note}" for note in sheet.notes)
    try:
        yield
    except InputError as error:
        raise type(error)(f"{error}{which}") from None
