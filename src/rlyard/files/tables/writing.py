"""Writes every table, so that a spreadsheet opens it safely."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from rlyard.contract import InputError
from rlyard.files.output import write_file

WORKBOOKS = (".xls", ".xlsb", ".xlsm", ".xlsx", ".ods", ".numbers")
Rows = Iterable[Iterable[object]]

# Where a spreadsheet's separator is the semicolon or the tab, a cell may begin inside ours.
_CELL_START = r"(^|[;\t\n])"
_FORMULA = r"""(?=[\s"']*[=+\-@])"""
_GUARD_PLACE = re.compile(_CELL_START + _FORMULA)
_GUARD = re.compile(_CELL_START + "'" + _FORMULA)
_NEGATIVE = re.compile(r"-([0-9.,]+([eE][-+]?[0-9]+)?|inf)")


def check_table_name(path: Path | None) -> None:
    if path and path.suffix.lower() in WORKBOOKS:
        raise InputError(f"{path}: a table is written as CSV, so end its name in .csv or .tsv")


def write_table(path: Path, rows: Rows, *, for_excel: bool = True) -> None:
    """Writes CSV, or TSV if the name says so.

    Excel needs a byte order mark to read letters beyond ASCII. A study's tables go without,
    since DVC would take the mark for a part of the first column's name.
    """
    text = table_text(rows, "\t" if path.suffix.lower() == ".tsv" else ",")
    encoding = "utf-8-sig" if for_excel and not text.isascii() else "utf-8"
    write_file(path, text.encode(encoding, errors="replace"))


def table_text(rows: Rows, delimiter: str = ",") -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows([_guarded(c) if isinstance(c, str) else c for c in row] for row in rows)
    return text.getvalue()


def unguarded(cell: str) -> str:
    """Gives back the text that a written cell was made from."""
    return _GUARD.sub(r"\1", cell)


def _guarded(cell: str) -> str:
    """Puts an apostrophe before whatever a spreadsheet would run as a formula."""
    if _NEGATIVE.fullmatch(cell):
        return cell
    return _GUARD_PLACE.sub(r"\1'", cell.replace("\r", "\n"))
