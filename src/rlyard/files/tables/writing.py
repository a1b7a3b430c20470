"""Writes a table that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from rlyard.contract import InputError
from rlyard.files.tables.sheet import WORKBOOKS


def check_table_name(path: Path | None) -> None:
    if path and path.suffix.lower() in WORKBOOKS:
        raise InputError(f"{path}: a table is written as CSV, so end its name in .csv or .tsv")


def write_table(path: Path, rows: Iterable[Iterable[str]]) -> None:
    buffer, delimiter = io.StringIO(), "\t" if path.suffix.lower() == ".tsv" else ","
    writer = csv.writer(buffer, delimiter=delimiter, lineterminator="\n")
    writer.writerows([_as_text(cell) for cell in row] for row in rows)
    text = buffer.getvalue()
    # Without the mark, Excel would take other letters for Windows-1252.
    path.write_text(text, encoding="utf-8" if text.isascii() else "utf-8-sig", errors="replace")


def _as_text(cell: str) -> str:
    """A spreadsheet would run whatever starts like a formula. Where its separator is the
    semicolon, that includes the rest of a cell."""
    if re.fullmatch(r"-[0-9.,]+([eE][-+]?[0-9]+)?", cell):
        return cell
    return re.sub(r"(^|[;\t\n])(?=[ \"]*[=+\-@])", r"\1'", cell.replace("\r", "\n"))
