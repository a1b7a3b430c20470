"""Finds and reads a table's coordinates, be they numbers, degrees with marks, or in one cell."""

import re
from collections.abc import Callable, Mapping

import numpy as np

from rlyard.contract import InputError
from rlyard.files.tables.angles import is_position, read_angle, read_pair
from rlyard.files.tables.columns import (
    AXES,
    SIGN_WORDS,
    TOP,
    Columns,
    Layout,
    offered_layouts,
    split_words,
    words,
)
from rlyard.files.tables.places import Places, is_comment, rows_under
from rlyard.files.tables.sheet import Floats, Row, Sheet, is_number
from rlyard.files.tables.values import look_like_degrees

COORDINATE_ROLES = ("x", "y", "lat", "lon", "coordinates")
_GLOBE = {"gps", "latlon", "latlng", "latlong", "lonlat", "lnglat", *AXES["lat"]}
_PAIRED = {"coordinates", "coordinate", "coords", "geometry", "wkt", "xy", *_GLOBE}
_HEMISPHERES = ({"N", "S", "NORTH", "SOUTH"}, {"E", "W", "EAST", "WEST"})
_ABOUT_SIGNS = {"n", "s", "e", "w", *SIGN_WORDS}


def chosen_places(
    sheet: Sheet, header: Row, chosen: Mapping[str, int], layout: Layout | None
) -> Places | None:
    """Where the user, or the format, has said which columns hold the coordinates."""
    roles = [role for role in COORDINATE_ROLES if role in chosen]
    if not roles:
        return None
    if roles not in (["x", "y"], ["lat", "lon"], ["coordinates"]):
        raise InputError("columns: give both x and y, or both lat and lon, or only coordinates")
    values = [chosen[role] for role in roles]
    if len(set(values)) == 1:
        return _in_one_cell(sheet, header, rows_under(sheet, header, []), values[0], layout)
    if roles == ["lat", "lon"] and layout == "xy":
        raise InputError(f"{sheet.path}: its coordinates are lat and lon, but the layout is xy")
    is_flat = roles == ["x", "y"] and layout in (None, "xy")
    values = values[::-1] if roles == ["x", "y"] and layout == "lonlat" else values
    rows = sheet.rows[1:] if sheet.roles else rows_under(sheet, header, values)
    return Places(rows, Columns("xy" if is_flat else "latlon", values, [], True), header)


def written_places(sheet: Sheet, layout: Layout | None) -> Places | None:
    """Where no heading names two axes, but the cells can be told by how they are written."""
    top = [row for row in sheet.rows[: 2 * TOP] if not is_comment(row)]
    if layout == "matrix" or any(_heads_two_axes(row, top[-1]) for row in top[:TOP]):
        return None
    width = max((len(row.cells) for row in top), default=0)
    if width > 300:
        return None
    columns = range(width)
    marked = [at for at in columns if _mostly(top, at, is_position)]
    pairs = [at for at in marked if _mostly(top, at, read_pair)]
    if not marked:
        headed = [at for at in columns if any(_heads_pair(row.cell(at)) for row in top[:TOP])]
        pairs = [at for at in headed if _mostly(top, at, read_pair)]
    if pairs and not any(_heads_pair(row.cell(pairs[0])) for row in top[:TOP]):
        with_decimals = [cell for cell in top[-1].cells if is_number(cell) and not cell.isdecimal()]
        if len(with_decimals) == 2 and not re.search(r"[^\d.,\s-]", top[-1].cell(pairs[0])):
            return None  # those two are the likelier coordinates
    values = pairs or marked or _lettered(top, width)
    if len(pairs) > 1:
        cause = f"columns {pairs[0] + 1} and {pairs[1] + 1} could each hold the coordinates"
        raise sheet.error(top[0], f"{cause}; choose with --columns coordinates=HEADING")
    if len(values) != (1 if pairs else 2) or (layout == "xy" and not pairs):
        return None
    header = _header(top, values[0], read_pair if pairs else read_angle)
    heading = header or Row(0, [])
    rows = rows_under(sheet, heading, []) if header else [r for r in sheet.rows if r.cells[1:]]
    rows = [row for row in rows or sheet.rows if not is_comment(row)]
    if not header and rows[0] != top[0]:
        sheet.notes.append(f"Everything above line {rows[0].line} was skipped as a title.")
    if pairs:
        return _in_one_cell(sheet, header, rows, values[0], layout)
    first = read_angle(rows[0].cell(values[0]))
    if first and (first.axis == "lon" or (first.axis is None and layout == "lonlat" and marked)):
        values = values[::-1]
    sheet.notes.append(f"Columns {values[0] + 1} and {values[1] + 1} were read as lat and lon.")
    return Places(rows, Columns("latlon", values, [], True), header)


def read_points(sheet: Sheet, places: Places) -> Floats:
    """x and y, or latitude and longitude, for each row."""
    rows, columns, header = places
    if len(columns.values) == 1:
        points = _pairs(sheet, rows, columns.values[0], columns.is_swapped)
    elif columns.layout == "xy":
        return sheet.numbers(rows, columns.values)
    elif any(_has_marks(rows, at) for at in columns.values):
        points = np.array([_angles(sheet, row, columns.values) for row in rows])
    else:
        points = sheet.numbers(rows, columns.values)
    for axis, column in sign_columns(sheet, places).items():
        for row, point in zip(rows, points, strict=True):
            if row.cell(column)[0] in "SWsw":
                point[axis] = -abs(point[axis])
        name = repr(header.cell(column)) if header else column + 1
        sheet.notes.append(f"Column {name} was read as hemispheres.")
    at_sea = [rows[at].line for at in np.flatnonzero(~points.any(axis=1))]
    if columns.layout == "latlon" and at_sea:
        sheet.notes.append(
            f"Line {at_sea[0]} has latitude 0 and longitude 0, which is at sea."
            " That often stands for an address that was not found."
        )
    return points


def sign_columns(sheet: Sheet, places: Places) -> dict[int, int]:
    """The columns that say south or west, for the first axis and the second."""
    rows, columns, header = places
    found = {}
    for column in range(len(rows[0].cells) if columns.layout == "latlon" and rows else 0):
        for axis, letters in enumerate(_HEMISPHERES):
            if not all(row.cell(column).upper() in letters for row in rows):
                continue
            if not any(row.cell(column)[0] in "SWsw" for row in rows):
                continue
            heading = words(header.cell(column)) if header else set()
            is_beside = columns.values[axis : axis + 1] == [column - 1]
            is_letter = all(len(row.cell(column)) == 1 for row in rows)
            if axis not in found and (
                heading & _ABOUT_SIGNS or (is_beside and is_letter and not heading)
            ):
                found[axis] = column
            elif is_letter:
                cause = f"column {column + 1} could hold hemispheres; call it NS or EW if it does"
                raise sheet.error(rows[0], f"{cause}, or else remove it")
    return found


def _heads_two_axes(row: Row, place: Row) -> bool:
    """Over two columns, that is: not `lat, lon` over a single one."""
    offers = offered_layouts(row).values()
    return any(not any(read_pair(place.cell(at)) for at in values) for values in offers)


def _heads_pair(cell: str) -> bool:
    return bool(words(cell) & _PAIRED) or words(cell) == {"x", "y"}


def _mostly(rows: list[Row], column: int, test: Callable[[str], object]) -> bool:
    cells = [row.cell(column) for row in rows if re.search(r"\d", row.cell(column))]
    return 2 * sum(not is_number(cell) and bool(test(cell)) for cell in cells) > len(cells)


def _lettered(rows: list[Row], width: int) -> list[int]:
    """The two columns of numbers that are followed by N or S, and by E or W."""
    last = rows[len(rows) // 2 :]
    found = [
        [
            at
            for at in range(width - 1)
            if all(row.cell(at + 1) in letters and is_number(row.cell(at)) for row in last)
        ]
        for letters in _HEMISPHERES
    ]
    return [*found[0], *found[1]] if list(map(len, found)) == [1, 1] else []


def _header(rows: list[Row], column: int, read: Callable[[str], object]) -> Row | None:
    """The widest row above the places that has a word over their coordinates."""
    first = next(row.line for row in rows if read(row.cell(column)))
    above = [row for row in rows if row.line < first and words(row.cell(column))]
    above = [row for row in above if not re.search(r"\d[.,]\d", row.cell(column))]
    return max(above, key=lambda row: (_heads_pair(row.cell(column)), len(row.cells)), default=None)


def _in_one_cell(
    sheet: Sheet, header: Row | None, rows: list[Row], column: int, layout: Layout | None
) -> Places:
    if not rows:
        raise InputError(f"{sheet.path}: no row holds two coordinates")
    heading = split_words(header.cell(column)) if header else []
    points = _pairs(sheet, rows[: 2 * TOP], column, is_swapped=False)
    sample = read_pair(rows[0].cell(column))
    assert sample is not None
    if layout is None:
        axes = [word for word in heading if word in {*_GLOBE, *AXES["lon"]} - {"gps"}]
        says_globe = sample.first.is_marked or bool(_GLOBE.intersection(heading))
        says_plane = {"x", "y"} <= set(heading) or "xy" in heading
        if not says_globe and (says_plane or not look_like_degrees(points)):
            layout = "xy"
        elif sample.is_wkt or (axes and axes[0] in {"lonlat", "lnglat", *AXES["lon"]}):
            layout = "lonlat"
        else:
            layout = "latlon"
        if not sample.first.axis:
            meaning = {"xy": "x, y", "latlon": "lat, lon", "lonlat": "lon, lat"}[layout]
            sheet.notes.append(f"Column {column + 1} was read as {meaning}; --layout changes that.")
    kind: Layout = "xy" if layout == "xy" else "latlon"
    return Places(rows, Columns(kind, [column], [], True, is_swapped=layout == "lonlat"), header)


def _pairs(sheet: Sheet, rows: list[Row], column: int, is_swapped: bool) -> Floats:
    points = np.empty((len(rows), 2))
    for row, point in zip(rows, points, strict=True):
        if (pair := read_pair(row.cell(column))) is None:
            raise sheet.cell_error(row, column, "is not two coordinates")
        is_turned = pair.first.axis == "lon" if pair.first.axis else is_swapped
        point[:] = (pair.first.value, pair.second.value)[:: -1 if is_turned else 1]
    return points


def _has_marks(rows: list[Row], column: int) -> bool:
    cells = (row.cell(column) for row in rows)
    return any(re.search(r"[^-+.,\d]", c) and not is_number(c) and read_angle(c) for c in cells)


def _angles(sheet: Sheet, row: Row, columns: list[int]) -> list[float]:
    values = []
    for column, axis, noun in zip(columns, ("lat", "lon"), ("latitude", "longitude"), strict=True):
        angle = read_angle(row.cell(column))
        if angle is None or angle.axis not in (None, axis):
            raise sheet.cell_error(row, column, f"is no {noun}")
        values.append(angle.value)
    return values
