"""Reads the distances between places: a square, a triangle, or a list of legs."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rlyard.contract import InputError
from rlyard.files.tables.columns import TOP, folded, words
from rlyard.files.tables.places import is_comment
from rlyard.files.tables.sheet import Floats, Row, Sheet, is_number, read_sheet, read_table_text
from rlyard.files.tables.workbook import EXCEL, read_workbook

LARGEST_TABLE = 3000  # places; each cell is first held as text
_FORBIDDEN = re.compile(r"\+?(inf|infinity|∞)", re.I)
_DISTANCES = {"distance", "dist", "km", "miles", "metres", "meters", "length", "cost"}
_TIMES = {"duration", "time", "minutes", "min", "seconds"}
_TAILS, _HEADS = {"from", "origin", "source"}, {"to", "destination", "target"}


@dataclass(frozen=True)
class Matrix:
    source: str
    values: Floats  # from row to column, with a zero diagonal; inf forbids a leg
    labels: list[str] | None = None
    notes: tuple[str, ...] = ()


def read_matrix(path: Path, is_time: bool = False) -> Matrix:
    """`is_time` picks the column, where a list of legs has both distances and times."""
    if path.suffix.lower() in EXCEL:
        return as_matrix(read_workbook(path), is_time)
    text = read_table_text(path)
    refuse_large_tables(path, text, 1_100_000, "1,000 places in a list of legs")
    return as_matrix(read_sheet(path, text), is_time)


def as_matrix(sheet: Sheet, is_time: bool = False) -> Matrix:
    rows = [row for row in sheet.rows if not is_comment(row)]
    while rows and len(rows[-1].cells) == 1 and ":" in rows[-1].cells[0]:  # a footnote
        rows.pop()
    if not any(is_number(cell) for row in rows[:TOP] for cell in row.cells):
        raise InputError(f"{sheet.path}: holds no matrix of numbers")
    labels, values = _from_legs(sheet, rows, is_time) or _from_grid(sheet, rows)
    np.fill_diagonal(values, 0)  # no route uses it, and people put anything there
    return Matrix(str(sheet.path), values, labels, tuple(dict.fromkeys(sheet.notes)))


def refuse_large_tables(path: Path, text: str, most_lines: int, limit: str) -> None:
    """At a glance, since splitting a large file into cells takes long."""
    if (lines := text.count("\n")) > most_lines:
        raise InputError(f"{path}: has {lines:,} lines; the limit is {limit}")
    body = text[-2_000_000:].rstrip()
    for line in body.rsplit("\n", 3)[-3:]:
        # A comma may be a decimal mark, and a blank may be padding, so they count last.
        cells = max(map(line.count, ";\t|")) or line.count(",") or len(line.split())
        if cells > LARGEST_TABLE + 1 and not ('","' in line and line.count('","') <= LARGEST_TABLE):
            raise InputError(
                f"{path}: has about {cells:,} columns; a matrix may have {LARGEST_TABLE:,} places"
            )


def _from_legs(sheet: Sheet, rows: list[Row], is_time: bool) -> tuple[list[str], Floats] | None:
    """Rows of from, to and a length. A leg that is given one way only holds both ways."""
    for header in rows[:TOP]:
        tails = [at for at, cell in enumerate(header.cells) if words(cell) & _TAILS]
        heads = [at for at, cell in enumerate(header.cells) if words(cell) & _HEADS]
        if len(tails) == len(heads) == 1 and tails != heads:
            break
    else:
        return None
    legs = [row for row in rows if row.line > header.line and row.cells != header.cells]
    rest = [at for at, cell in enumerate(header.cells) if cell and at not in (*tails, *heads)]
    if len(rest) > 1:
        kinds = (_TIMES,) if is_time else (_DISTANCES, _TIMES)
        offers = ([at for at in rest if words(header.cells[at]) & kind] for kind in kinds)
        rest = next(filter(None, offers), [])
        sheet.notes.extend(f"The column {header.cells[at]!r} was read." for at in rest)
    if len(rest) != 1:
        raise sheet.error(header, "a list of legs needs from, to, and one distance or duration")
    ends = [(row.cell(tails[0]), row.cell(heads[0])) for row in legs]
    for row, pair in zip(legs, ends, strict=True):
        if not all(pair):
            raise sheet.error(row, "this leg lacks the name of one end")
    names = list(dict.fromkeys(name for pair in ends for name in pair))
    spelling = {folded(name): name for name in reversed(names)}  # the first of each
    labels = [name for name in names if spelling[folded(name)] == name]
    _check_size(sheet, len(labels))
    index = {folded(label): at for at, label in enumerate(labels)}
    position = {name: index[folded(name)] for name in names}
    values = np.full((len(labels),) * 2, np.nan)
    lengths = _lengths(sheet, legs, rest)[:, 0]
    for row, (tail, head), length in zip(legs, ends, lengths, strict=True):
        known = values[position[tail], position[head]]
        if not np.isnan(known) and known != length:
            raise sheet.error(row, f"the leg from {tail!r} to {head!r} has another length above")
        values[position[tail], position[head]] = length
    np.fill_diagonal(values, 0)
    if np.isnan(values).any():
        values = np.where(np.isnan(values), values.T, values)
        sheet.notes.append("A leg that is listed one way only was taken to hold both ways.")
    if missing := int(np.isnan(values).sum()):
        sheet.notes.append(f"The {missing:,} legs that are not listed are forbidden.")
    return labels, np.where(np.isnan(values), np.inf, values)


def _from_grid(sheet: Sheet, rows: list[Row]) -> tuple[list[str] | None, Floats]:
    top, side, body = _frame(sheet, rows)
    size, first = len(body), int(side is not None)
    _check_size(sheet, size)
    for labels, row in ((top, rows[-size - 1] if top else body[0]), (side, body[0])):
        if labels and len(set(labels)) < size:
            twice = next(label for label in labels if labels.count(label) > 1)
            raise sheet.error(row, f"the name {twice[:40]!r} is in the matrix twice")
    order = list(range(size))  # the column of each row's place
    if top and side:
        fold = str if set(top) == set(side) else folded
        column = {fold(label): at for at, label in enumerate(top)}
        for row in (row for row in body if fold(row.cells[0]) not in column):
            raise sheet.error(row, f"{row.cells[0][:40]!r} has a row, but no column")
        order = [column[fold(label)] for label in side]
        if len(set(order)) < size:
            raise sheet.error(body[0], "the names down the side are not those across the top")
    for row in (row for row in body if len(row.cells) > first + size):
        raise sheet.error(row, f"has {len(row.cells) - first} numbers, but there are {size} rows")

    grid = [[row.cell(first + at) for at in order] for row in body]
    for at, cells in enumerate(grid):
        cells[at] = "0"
    is_blank = np.array([[not cell for cell in cells] for cells in grid])
    triangle = np.triu(np.ones((size, size), dtype=bool), 1)
    is_half = size > 1 and any(np.array_equal(is_blank, half) for half in (triangle, triangle.T))
    for tail, head in np.argwhere(is_blank):
        if not is_half:
            cause = f"column {first + order[head] + 1} is empty or missing"
            raise sheet.error(body[tail], f"{cause}; write inf for a forbidden leg")
        grid[tail][head] = grid[head][tail]
    back = np.argsort(order).tolist()  # so that a message names the file's own column
    filled = [
        Row(row.line, [""] * first + [cells[at] for at in back])
        for row, cells in zip(body, grid, strict=True)
    ]
    return side or top, _lengths(sheet, filled, [first + at for at in order])


def _frame(sheet: Sheet, rows: list[Row]) -> tuple[list[str] | None, list[str] | None, list[Row]]:
    """The names across the top and down the side, if any, and the rows of numbers."""
    width = max(len(row.cells) for row in rows)
    for at, row in enumerate(rows[:TOP]):
        body, size = rows[at + 1 :], len(rows) - at - 1
        has_corner = len(row.cells) == size + 1 and not is_number(row.cells[0])
        if size and (has_corner or len(row.cells) == size):
            top, side = row.cells[-size:], [each.cells[0] for each in body]
            is_named = not any(map(is_number, top))
            has_side = has_corner or width > size or not all(map(_is_entry, side))
            if has_side and (sorted(top) == sorted(side) or is_named):
                return top, side, body
            if width == size and not has_corner:
                return top, None, body
        if any(map(is_number, row.cells[1:])) and len(row.cells) >= min(width - 1, size):
            break
    is_data = [_is_entry(row.cells[-1]) or len(row.cells) > 2 for row in rows]
    start = is_data.index(True) if any(is_data) else 0
    body = rows[start:]
    side = [row.cells[0] for row in body]
    if start:
        sheet.notes.append(f"Everything above line {body[0].line} was skipped as a title.")
    if not all(map(_is_entry, side)) and sum(map(_is_entry, side)) < len(side) / 2:
        return None, side, body
    if width == len(body) + 1 and len(set(side)) == len(side) and body[0].cell(1) in ("0", ""):
        return None, side, body
    if abs(width - len(body)) > 1 or width > len(body):
        raise InputError(
            f"{sheet.path}: has {len(body)} rows and {width} columns, so is not square"
        )
    return None, None, body


def _is_entry(cell: str) -> bool:
    return cell in ("", "-") or is_number(cell) or _FORBIDDEN.fullmatch(cell) is not None


def _lengths(sheet: Sheet, rows: list[Row], columns: list[int]) -> Floats:
    forbidden = []
    for at, row in enumerate(rows):
        if re.search("inf|∞", "".join(row.cells), re.I):
            for position, column in enumerate(columns):
                if _FORBIDDEN.fullmatch(row.cell(column)):
                    row.cells[column] = "0"
                    forbidden.append((at, position))
    values = sheet.numbers(rows, columns)
    for leg in forbidden:
        values[leg] = np.inf
    for at, position in np.argwhere(values < 0):
        raise sheet.error(rows[at], f"{values[at, position]:g} is negative")
    return values


def _check_size(sheet: Sheet, size: int) -> None:
    if size > LARGEST_TABLE:
        raise InputError(f"{sheet.path}: has {size:,} places; a matrix may have {LARGEST_TABLE:,}")
