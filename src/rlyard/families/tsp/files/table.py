"""Reads cities from a CSV or text table: finds the header, the coordinates and the names."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rlyard.contract import InputError
from rlyard.families.tsp.files.sheet import Row, Sheet, is_number, read_sheet
from rlyard.families.tsp.files.tsplib import Problem
from rlyard.families.tsp.files.values import InvalidCity, Layout, checked_instance
from rlyard.families.tsp.problem.instance import Floats

_AXES = {
    "x": {"x", "xcoord", "xpos", "easting", "east"},
    "y": {"y", "ycoord", "ypos", "northing", "north"},
    "z": {"z", "zcoord", "zpos"},
    "lat": {"lat", "latitude", "latitud", "latitudine", "breite", "breitengrad"},
    "lon": {"lon", "lng", "long", "longitude", "longitud", "longitudine", "länge", "längengrad"},
}
_PAIRS: dict[Layout, tuple[str, str]] = {"xy": ("x", "y"), "latlon": ("lat", "lon")}
_ID_WORDS = {"id", "node", "no", "nr", "number", "index", "code"}
_NAME_WORDS = {"name", "label", "city", "town", "place", "location", "stop", "site", "point"}
_TOTAL_WORDS = {"total", "totals", "sum", "summe", "gesamt", "average", "mean"}
_NOT_A_NUMBER = re.compile(r"[-+]?(nan|inf|infinity|na|n/a|null|none|#[\w/]+[!?]?)", re.IGNORECASE)
_ADD_A_HEADER = "add a header such as name,x,y or name,lat,lon"


@dataclass(frozen=True)
class _Columns:
    layout: Layout
    values: list[int]
    labels: list[int]  # those that could name the cities, the likeliest first
    named: bool = False  # the header says that they do


def read_table(path: Path, text: str, layout: Layout | None = None) -> Problem:
    """`layout` says what the numbers are where no header does."""
    sheet = read_sheet(path, text)
    above, rows = _split_off_top(sheet)
    header = _header(sheet, above)
    if sheet.delimiter == " ":
        rows = _rejoin_names(rows)
    notes = []
    if header:
        rows = [row for row in above if row.line > header.line and not _is_remark(row)] + rows
        rows = [row for row in rows if row.cells != header.cells]
        columns, width = _named_columns(sheet, header, layout), len(header.cells)
    elif rows:
        columns, width = _guessed_columns(sheet, rows, layout), len(rows[0].cells)
        _check_skipped_rows(sheet, above, rows, columns)
        if above:
            notes.append(f"Everything above line {rows[0].line} was skipped as a title.")
        if layout is None and columns.layout == "xy":
            first, second = (column + 1 for column in columns.values)
            notes.append(f"No header names the coordinates: columns {first} and {second} are x, y.")
    if not rows:
        raise InputError(f"{path}: no row holds two coordinates; {_ADD_A_HEADER}")
    for row in rows:
        if len(row.cells) > width and any(map(is_number, row.cells[width:])):
            cause = f"has {len(row.cells)} cells, not {width}; is a separator part of a value?"
            raise sheet.error(row, cause)

    values = sheet.numbers(rows, columns.values)
    if _is_total(rows[-1], values):
        notes.append(f"Line {rows[-1].line} was skipped as a total.")
        rows, values = rows[:-1], values[:-1]
    try:
        instance = checked_instance(path.stem, columns.layout, values)
    except InvalidCity as error:
        raise sheet.error(rows[error.index], error.cause) from None
    return Problem(instance, _ids(sheet, rows, columns), notes=tuple(notes))


def _split_off_top(sheet: Sheet) -> tuple[list[Row], list[Row]]:
    """The titles and header, and then the rows from the first that looks like data."""
    rows = sheet.rows[:-1] if sheet.rows and sheet.rows[-1].cells == ["EOF"] else sheet.rows
    # A title can hold numbers too, so a header anywhere near the top wins.
    header = _header(sheet, rows[:50])
    first = next(
        (
            position
            for position, row in enumerate(rows)
            if (not header or row.line > header.line)
            and _numbers_in(row) >= 2
            and not _is_remark(row)
        ),
        len(rows),
    )
    return rows[:first], [row for row in rows[first:] if not _is_remark(row)]


def _numbers_in(row: Row) -> int:
    return sum(map(is_number, row.cells))


def _is_remark(row: Row) -> bool:
    """`# text`, but not a city called `#4`."""
    first = row.cells[0]
    is_marked = first.startswith("#") and not _NOT_A_NUMBER.fullmatch(first)
    return is_marked and (first[1:2] in ("", " ") or len(row.cells) == 1)


def _words(cell: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).lower()))


def _axes(header: Row) -> dict[str, list[int]]:
    """A column called just `x` outranks one that only mentions it."""
    words = [_words(cell) for cell in header.cells]
    return {
        axis: [at for at, found in enumerate(words) if found and found <= names]
        or [at for at, found in enumerate(words) if found & names]
        for axis, names in _AXES.items()
    }


def _layouts(header: Row) -> list[Layout]:
    axes = _axes(header)
    return [
        layout
        for layout, (first, second) in _PAIRS.items()
        if axes[first] and axes[second] and axes[first] != axes[second]
    ]


def _header(sheet: Sheet, rows: list[Row]) -> Row | None:
    """The last row that names two coordinates: a title may mention them too."""
    headers = [row for row in rows if _numbers_in(row) < 2 and _layouts(row)]
    if not headers:
        return None
    line, cells = next(row for row in headers if row.cells == headers[-1].cells)
    is_marked = sheet.delimiter == " " and cells[0] == "#"  # as numpy.savetxt writes it
    return Row(line, cells[1:] if is_marked else cells)


def _rejoin_names(rows: list[Row]) -> list[Row]:
    """Where spaces separate cells, neighbouring words are one name."""
    joined = []
    for line, cells in rows:
        merged = cells[:1]
        for cell in cells[1:]:
            if _is_word(cell) and _is_word(merged[-1]):
                merged[-1] += f" {cell}"
            else:
                merged.append(cell)
        joined.append(Row(line, merged))
    return joined


def _is_word(cell: str) -> bool:
    return not is_number(cell) and not _NOT_A_NUMBER.fullmatch(cell)


def _named_columns(sheet: Sheet, header: Row, layout: Layout | None) -> _Columns:
    axes, offered = _axes(header), _layouts(header)
    if layout is None and len(offered) > 1:
        raise sheet.error(header, "has both x, y and lat, lon; choose a layout, xy or latlon")
    layout = layout or offered[0]
    if layout not in offered:
        raise sheet.error(header, f"the header says {offered[0]}, but the layout given is {layout}")
    if layout == "xy" and axes["z"]:
        raise sheet.error(header, "has a z column, but only two dimensions are supported")
    for axis in _PAIRS[layout]:
        if len(axes[axis]) > 1:
            names = " and ".join(repr(header.cells[at]) for at in axes[axis])
            raise sheet.error(header, f"{names} could each be {axis}; keep one")

    values = [axes[axis][0] for axis in _PAIRS[layout]]
    others = [at for at in range(len(header.cells)) if at not in values]
    labels = [
        at
        for words in (_ID_WORDS, _NAME_WORDS)
        for at in others
        if _words(header.cells[at]) & words
    ]
    return _Columns(
        layout, values, labels or [at for at in others if at < min(values)], bool(labels)
    )


def _guessed_columns(sheet: Sheet, rows: list[Row], layout: Layout | None) -> _Columns:
    sample, width = rows[:100], len(rows[0].cells)
    numeric = [
        at
        for at in range(width)
        if 2 * sum(is_number(row.cell(at)) for row in sample) >= len(sample)
    ]
    labels = [at for at in range(width) if at not in numeric]
    if layout == "matrix" or (layout is None and _has_zero_diagonal(rows, numeric)):
        if len(numeric) != len(rows):
            raise sheet.error(rows[0], f"a matrix of {len(rows)} rows needs as many columns")
        return _Columns("matrix", numeric, labels)
    if len(numeric) == 3 and _counts_up([row.cell(numeric[0]) for row in rows]):
        numeric, labels = numeric[1:], [numeric[0], *labels]
    if len(numeric) != 2:
        cause = f"has {len(numeric)} columns of numbers, so the coordinates are unclear"
        raise sheet.error(rows[0], f"{cause}; {_ADD_A_HEADER}")
    return _Columns(layout or "xy", numeric, labels, named=bool(labels))


def _has_zero_diagonal(rows: list[Row], numeric: list[int]) -> bool:
    if len(rows) < 3 or len(numeric) != len(rows):
        return False
    pairs = zip(rows, numeric, strict=True)
    is_zero = all(re.fullmatch(r"0([.,]0*)?(e[-+]0+)?", row.cell(at)) for row, at in pairs)
    # Three rows of id, x, y can have such a diagonal by chance.
    return is_zero and (len(rows) > 3 or rows[0].cell(numeric[1]) == rows[1].cell(numeric[0]))


def _counts_up(cells: list[str]) -> bool:
    """Whether a column looks like ids: rising whole numbers, or 1..n in any order."""
    if not all(re.fullmatch(r"[0-9]{1,18}", cell) for cell in cells):
        return False
    numbers = np.array([int(cell) for cell in cells])
    return bool((np.diff(numbers) > 0).all() or (np.diff(np.sort(numbers)) == 1).all())


def _check_skipped_rows(sheet: Sheet, above: list[Row], rows: list[Row], columns: _Columns) -> None:
    """Without a header, a broken first city would pass for a title."""
    for row in (row for row in above if not _is_remark(row)):
        if len(row.cells) == 1 and row.cells[0].isdecimal():
            if int(row.cells[0]) != len(rows):
                raise sheet.error(
                    row, f"announces {row.cells[0]} cities, but there are {len(rows)}"
                )
        elif any(row.cell(at) and not _is_word(row.cell(at)) for at in columns.values):
            sheet.numbers([row], columns.values)


def _is_total(last: Row, values: Floats) -> bool:
    """Both its name and its numbers have to say so, since a place can be called Total."""
    if len(values) < 2 or not any(_words(cell) & _TOTAL_WORDS for cell in last.cells):
        return False
    sums = values[:-1].sum(axis=0)
    return any(np.allclose(values[-1], sums / n, rtol=1e-3, atol=0) for n in (1, len(values) - 1))


def _ids(sheet: Sheet, rows: list[Row], columns: _Columns) -> list[int] | list[str]:
    """The first column that gives each city a name of its own, or else 1..n."""
    faults = []
    for column in (at for at in columns.labels if any(row.cell(at) for row in rows)):
        seen: dict[str, int] = {}
        for row in rows:
            name = row.cell(column)
            if not name:
                faults.append(sheet.error(row, f"this city has no name in column {column + 1}"))
                break
            if seen.setdefault(name, row.line) != row.line:
                cause = f"the name {name[:40]!r} is on line {seen[name]} too; make the names differ"
                faults.append(sheet.error(row, cause))
                break
        else:
            if all(re.fullmatch(r"0|[1-9][0-9]{0,14}", name) for name in seen):
                return [int(name) for name in seen]
            return list(seen)
    if faults and columns.named:
        raise faults[0]
    return list(range(1, len(rows) + 1))
