"""Excel's workbooks and pandas' DataFrames as sheets, so that they are read as CSV is."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rlyard.contract import InputError, suggestion
from rlyard.files.tables.columns import TOP
from rlyard.files.tables.limits import Limit
from rlyard.files.tables.sheet import Row, Sheet
from rlyard.files.tsplib import LARGEST_MATRIX

EXCEL = (".xlsx", ".xlsm")
LARGEST_WORKBOOK = 40_000_000  # bytes, after unpacking
MOST_CELLS = 2_000_000  # the blank ones between others included
_MOST_LEGS = 30_000  # rows that any sheet may have, since it could be a list of legs
_MOST_FILLED_ROWS = 200_000
_MOST_ROWS = 2**20  # Excel's own limit
_MOST_OTHER_TAGS = 300_000  # in one part, for styles and the like


def read_workbook(path: Path, raw: bytes, name: str | None, limit: Limit) -> Sheet:
    """The sheet of that name, or else the first that is neither hidden nor empty."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            _check_size(path, zipfile.ZipFile(io.BytesIO(raw)), limit)
            import openpyxl

            book = openpyxl.load_workbook(
                io.BytesIO(raw), read_only=True, data_only=True, keep_links=False
            )
            return _chosen_sheet(path, book.worksheets, name)
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part raises
        raise InputError(f"{path}: is no readable Excel workbook ({error})") from error


def names_its_rows(frame: Any) -> bool:
    """Whether a DataFrame's index is more than the row numbers that a filter or a sort leaves."""
    return frame.index.name is not None or frame.index.dtype.kind != "i"


def frame_as_sheet(name: str, frame: Any) -> Sheet:
    """The index is a column too, unless it only numbers the rows."""
    first = 0 if names_its_rows(frame) or set(frame.index) == set(frame.columns) else 1
    if frame.size > MOST_CELLS:
        raise InputError(f"{name}: has more than the limit of {MOST_CELLS:,} cells")
    cells = frame.astype(object).where(frame.notna(), None).itertuples(name=None)
    records = [(frame.index.name, *frame.columns), *cells]
    return as_sheet(Path(name), (record[first:] for record in records))


def _check_size(path: Path, archive: zipfile.ZipFile, limit: Limit) -> None:
    """By counting tags, which takes a hundredth of the time that parsing them would."""
    if sum(part.file_size for part in archive.infolist()) > LARGEST_WORKBOOK:
        raise InputError(
            f"{path}: unpacks to more than the limit of {LARGEST_WORKBOOK // 10**6} MB"
        )
    lengths = []
    for name in archive.namelist():
        if not re.search("worksheets/[^/]*$|sharedStrings|styles|workbook|Content_Types", name):
            continue
        xml = archive.read(name)
        rows, cells = xml.count(b"<row"), sum(map(xml.count, (b"<c ", b"<c>", b"<c/", b"<si")))
        if cells > MOST_CELLS or rows > _MOST_ROWS:
            raise InputError(f"{path}: has more than the limit of {MOST_CELLS:,} cells")
        if cells > (LARGEST_MATRIX + 1) * rows > 0:
            raise InputError(f"{path}: has more than the limit of {LARGEST_MATRIX + 1:,} columns")
        if xml.count(b"<") > 12 * cells + 2 * rows + _MOST_OTHER_TAGS:
            raise InputError(f"{path}: its part {name} is over the limit; save the sheet as CSV")
        if filled := xml.count(b"</v></c></row>") + xml.count(b"</is></c></row>"):
            lengths.append(filled)
    most = min(max(limit.places, _MOST_LEGS) + TOP, _MOST_FILLED_ROWS)
    if lengths and min(lengths) > most:
        raise InputError(f"{path}: has {min(lengths):,} rows; the limit is {most:,} in a sheet")


def _chosen_sheet(path: Path, pages: list[Any], name: str | None) -> Sheet:
    if name is None:
        offered = [page for page in pages if page.sheet_state == "visible"]
    elif not (offered := [page for page in pages if page.title.casefold() == name.casefold()]):
        hint = suggestion(name, [page.title for page in pages])
        raise InputError(f"{path}: has no sheet called {name!r}; {hint}")
    for page in offered:
        page.reset_dimensions()  # some programs state them wrongly
        if (sheet := as_sheet(path, page.iter_rows(values_only=True))).rows:
            if len(offered) > 1:
                sheet.notes.append(
                    f"Only the sheet {page.title!r} was read; --sheet names another."
                )
            return sheet
    raise InputError(f"{path}: is empty" if name is None else f"{path}: {name!r} is empty")


def as_sheet(path: Path, records: Iterable[tuple[Any, ...]], first_line: int = 1) -> Sheet:
    rows, count = [], 0
    for line, record in enumerate(records, start=first_line):
        count += len(record) or 1
        if count > MOST_CELLS:
            raise InputError(f"{path}: has more than the limit of {MOST_CELLS:,} cells")
        cells = [_as_text(value) for value in record]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(line, cells))
    return Sheet(path, ";", rows)  # so that the text 1.234 is not just taken for a decimal


def _as_text(value: Any) -> str:
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, float) and re.fullmatch(r"-?\d{1,3}\.\d{3}", str(value)):
        return f"{value}0"  # which cannot be thousands
    return "" if value is None else str(value).strip()
