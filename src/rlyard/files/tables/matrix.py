"""Reads the distances between places: a square, a triangle, or a list of legs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rlyard.contract import InputError
from rlyard.files.tables.columns import TOP, folded
from rlyard.files.tables.legs import lists_legs, read_legs
from rlyard.files.tables.lengths import BLANKS, check_size, is_entry, read_lengths
from rlyard.files.tables.places import is_comment, is_data, names_axes
from rlyard.files.tables.sheet import Floats, Row, Sheet, is_number
from rlyard.files.tables.values import mirrored

_HOLLOW = re.compile(r"0([.,]0*)?(e[-+]0+)?|[-\u2013x]?")


class Grid(NamedTuple):
    top: list[str] | None  # the names across the top
    side: list[str] | None  # and those in the first cell of each row
    body: list[Row]


@dataclass(frozen=True)
class Matrix:
    source: str
    values: Floats  # from row to column, with a zero diagonal; inf forbids a leg
    labels: list[str] | None = None
    notes: tuple[str, ...] = ()
    has_only_header: bool = False  # whether it is a full square with names only across the top


def holds_distances(sheet: Sheet) -> bool:
    """Whether a table is a matrix or a list of legs, where nobody has said what it is."""
    rows = _table_rows(sheet)
    if not rows or sheet.roles:
        return False
    if _square(rows, is_stated=False) or lists_legs(rows):
        return True
    if len(rows) > max(len(row.cells) for row in rows[:TOP] + rows[-2:]) + TOP:
        return False
    if any(
        names_axes(row) and row.cells[1:] != [r.cells[0] for r in rows[1:]] for row in rows[:TOP]
    ):
        return False
    if _shifted(rows) or _ragged(rows):
        return True
    try:
        top, side, body = _frame(sheet, rows)
    except InputError:
        return False
    if (
        top
        and side
        and len(side) > 2
        and 2 * len({*map(folded, top)} & {*map(folded, side)}) > len(side)
    ):
        return True
    first, size = int(side is not None), min(len(body), 20)
    cells = [[row.cell(first + at) for at in range(size)] for row in body[:size]]
    is_even = cells == [list(column) for column in zip(*cells, strict=True)]
    has_one_diagonal = len({cells[at][at] for at in range(size)}) == 1
    is_square = max(len(row.cells) for row in body) >= first + len(body) - 1
    return is_square and (size > 3 or (size == 3 and is_even)) and (is_even or has_one_diagonal)


def as_matrix(
    sheet: Sheet, is_time: bool = False, choices: Mapping[str, str] | None = None
) -> Matrix:
    """`is_time` picks the column, where a list of legs has both distances and times. `choices`
    names the headings of such a list."""
    rows = _table_rows(sheet)
    if not any(is_entry(cell) and cell for row in rows[:TOP] for cell in row.cells):
        raise InputError(f"{sheet.path}: holds no matrix of numbers")
    grid = None if choices else _square(rows, is_stated=False) or _shifted(rows)
    if grid is None and (legs := read_legs(sheet, rows, is_time, choices or {})):
        return Matrix(str(sheet.path), legs[1], legs[0], tuple(dict.fromkeys(sheet.notes)))
    top, side, body = grid = grid or _ragged(rows) or _any_grid(sheet, rows)
    values = _from_grid(sheet, grid)
    has_only_header = bool(top and not side and body[0].cell(1) and body[-1].cell(0))
    notes = tuple(dict.fromkeys(sheet.notes))
    return Matrix(str(sheet.path), values, side or top, notes, has_only_header)


def _table_rows(sheet: Sheet) -> list[Row]:
    rows = [row for row in sheet.rows if not is_comment(row)]
    while (
        rows and len(rows[-1].cells) == 1 and re.search(":|^EOF$", rows[-1].cells[0])
    ):  # a footnote
        rows.pop()
    return rows


def _square(rows: list[Row], is_stated: bool) -> Grid | None:
    """The last rows, if they form a square. Unless that is stated, its diagonal must be empty."""
    width = max((len(row.cells) for row in rows[-2:]), default=0)  # a blank last cell is cut off
    for first in (1, 0):
        size = width - first
        if not (1 if is_stated else 3) <= size <= len(rows) <= size + TOP:
            continue
        above, body = rows[:-size], rows[-size:]
        diagonal = [row.cell(first + at) for at, row in enumerate(body)]
        side = [row.cells[0] for row in body] if first else None
        top = above[-1].cells[-size:] if above and len(above[-1].cells) in (size, width) else None
        if top and top == side:
            # The names again, across the top; unless this is the first row of a larger matrix.
            corner = above[-1].cells[0] if len(above[-1].cells) > size else "name"
            if not (is_data(above[-1]) and (is_number(corner) or corner == diagonal[0])):
                above = above[:-1]
        if any(map(is_data, above)) or (not is_stated and any(map(names_axes, above))):
            continue
        # Three rows of id, x, y can have an empty diagonal by chance.
        is_even = size != 3 or body[0].cell(first + 1) == body[1].cell(first)
        if is_stated or (
            all(map(_HOLLOW.fullmatch, diagonal)) and (is_even or (top and top == side))
        ):
            return Grid(top if top and _orders(top, side) else None, side, body)
    return None


def _orders(top: list[str], side: list[str] | None) -> bool:
    """Whether the row above a square names its columns, and says more than their order does."""
    if side is None:
        return all(top) and len(set(top)) == len(top) and not any(map(is_entry, top))
    names = set(map(folded, side))
    return any(
        folded(a) in names and folded(a) != folded(b) for a, b in zip(top, side, strict=True)
    )


def _shifted(rows: list[Row]) -> Grid | None:
    """A labelled triangle with no diagonal needs no row for one place, nor a column for another."""
    for at, row in enumerate(rows[: min(TOP, len(rows) - 2)]):
        body, top = rows[at + 1 :], row.cells[1:]
        if len(top) - len(body) not in (0, 1) or len(top) < 3 or any(map(is_entry, top)):
            continue
        if (
            sum(cell not in BLANKS for each in (body[0], body[-1]) for cell in each.cells[1:])
            > len(top) + 2
        ):
            continue
        side = [each.cells[0] for each in body]
        if top[1:] in (side, side[:-1]) and top[0] not in side:
            return Grid(None, [top[0], *side], [Row(row.line, top[:1]), *body])
        if top[:-1] in (side, side[1:]) and top[-1] not in side:
            gap = [""] * (top[:-1] != side)
            body = [Row(each.line, [each.cells[0], *gap, *each.cells[1:]]) for each in body]
            return Grid(None, [*side, top[-1]], [*body, Row(row.line, top[-1:])])
    return None


def _ragged(rows: list[Row]) -> Grid | None:
    """The last rows, if each is one longer than the one before it, or each one shorter."""
    first = int(not is_entry(rows[-1].cells[0]))
    step = len(rows[-1].cells) - len(rows[-2].cells) if len(rows) > 2 else 0
    start = len(rows) - 1
    while start and len(rows[start].cells) - len(rows[start - 1].cells) == step:
        numbers = rows[start - 1].cells[first:]
        if not all(numbers) or not all(map(is_entry, numbers[:3])):
            break
        start -= 1
    above, body = rows[:start], rows[start:]
    least = min(len(row.cells) - first for row in body)
    if abs(step) != 1 or len(body) < 3 or least > 1 or any(map(is_data, above[:-1])):
        return None
    ends = {row.cell(len(row.cells) - 1 if step > 0 else first) for row in body}
    has_diagonal = least == 1 and len(ends) == 1
    if not has_diagonal and least == first:
        return None  # one place has no name
    if step < 0:
        gaps = ([""] * (at + (not has_diagonal)) for at in range(len(body)))
        body = [
            Row(row.line, [*row.cells[:first], *gap, *row.cells[first:]])
            for row, gap in zip(body, gaps, strict=True)
        ]
    if not has_diagonal and not first:
        body.insert(0 if step > 0 else len(body), Row(body[0].line, []))
    side = [row.cells[0] for row in body] if first else None
    top = above[-1].cells[-len(body) :] if above else []
    if above and is_data(above[-1]) and top != side:
        return None
    return Grid(top if len(top) == len(body) and _orders(top, side) else None, side, body)


def _any_grid(sheet: Sheet, rows: list[Row]) -> Grid:
    square = _square(rows, is_stated=True)
    if square and len(square.body) > 2 and len({len(row.cells) for row in square.body}) == 1:
        return square
    try:
        grid = _frame(sheet, rows)
    except InputError:
        if square:
            return square
        raise
    if grid.top and grid.side and not _orders(grid.top, grid.side):
        return grid._replace(top=None)
    if not grid.top and rows[0] is not grid.body[0]:
        sheet.notes.append(f"Everything above line {grid.body[0].line} was skipped as a title.")
    return grid


def _from_grid(sheet: Sheet, grid: Grid) -> Floats:
    top, side, body = grid
    size, first = len(body), int(side is not None)
    check_size(sheet, size)
    if top and side and (len(set(top)) < size or len(set(side)) < size):
        twice = next(name for names in (top, side) for name in names if names.count(name) > 1)
        raise sheet.error(body[0], f"the name {twice[:40]!r} is in the matrix twice")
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

    is_blank = np.zeros((size, size), dtype=bool)
    filled = []
    for at, row in enumerate(body):
        cells = row.cells + [""] * (first + size - len(row.cells))
        cells[first + order[at]] = "0"  # no route uses it, and people put anything there
        if not BLANKS.isdisjoint(cells[first:]):
            is_blank[at] = [cells[first + column] in BLANKS for column in order]
            cells[first:] = ["0" if cell in BLANKS else cell for cell in cells[first:]]
        filled.append(Row(row.line, cells))
    values = read_lengths(sheet, filled, [first + at for at in order])
    values[is_blank] = np.nan
    values = mirrored(values, sheet.notes)
    for tail, head in np.argwhere(np.isnan(values)):
        error = sheet.cell_error(body[tail], first + order[head], "is not a number")
        raise InputError(f"{error}; write inf for a forbidden leg")
    return values


def _frame(sheet: Sheet, rows: list[Row]) -> Grid:
    """A square or a triangle with anything on its diagonal, and its names in any order."""
    width = max(len(row.cells) for row in rows)
    for at, row in enumerate(rows[:TOP]):
        body, size = rows[at + 1 :], len(rows) - at - 1
        has_corner = len(row.cells) == size + 1 and (
            row.cells[0] in BLANKS or not is_entry(row.cells[0])
        )
        if size and (has_corner or len(row.cells) == size):
            top, side = row.cells[-size:], [each.cells[0] for each in body]
            is_named = not any(map(is_number, top))
            has_side = has_corner or width > size or not all(map(is_entry, side))
            if has_side and (sorted(top) == sorted(side) or is_named):
                return Grid(top, side, body)
            if width == size and not has_corner:
                return Grid(top, None, body)
        if any(map(is_number, row.cells[1:])) and len(row.cells) >= min(width - 1, size):
            break
    has_numbers = [is_entry(row.cells[-1]) or len(row.cells) > 2 for row in rows]
    start = has_numbers.index(True) if any(has_numbers) else 0
    body = rows[start:]
    side = [row.cells[0] for row in body]
    if not all(map(is_entry, side)) and sum(map(is_entry, side)) < len(side) / 2:
        return Grid(None, side, body)
    if width == len(body) + 1 and len(set(side)) == len(side) and body[0].cell(1) in ("0", ""):
        return Grid(None, side, body)
    if abs(width - len(body)) > 1 or width > len(body):
        raise InputError(
            f"{sheet.path}: has {len(body)} rows and {width} columns, so is not square"
        )
    return Grid(None, None, body)
