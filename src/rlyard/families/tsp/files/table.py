"""Reads cities from a table: their coordinates, a matrix, or a list of legs."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from rlyard.contract import InputError, suggestion
from rlyard.families.tsp.files.tsplib import NamedInstance
from rlyard.families.tsp.files.values import checked_instance
from rlyard.files.tables.columns import Layout, as_ids, chosen_roles
from rlyard.files.tables.coordinates import (
    COORDINATE_ROLES,
    chosen_places,
    read_points,
    written_places,
)
from rlyard.files.tables.legs import LEG_ROLES
from rlyard.files.tables.limits import Limit
from rlyard.files.tables.matrix import as_matrix, holds_distances
from rlyard.files.tables.naming import named_places, text_columns
from rlyard.files.tables.places import Places, find_places
from rlyard.files.tables.sheet import Row, Sheet, is_number
from rlyard.files.tables.values import InvalidRow

MOST_CITIES = 200_000
LIMIT = Limit(MOST_CITIES, ("city", "cities"), f"{MOST_CITIES:,} cities")
ROLES = ("name", *COORDINATE_ROLES, *LEG_ROLES)


def read_table(
    sheet: Sheet, layout: Layout | None, choices: Mapping[str, str], first_id: int = 1
) -> NamedInstance:
    """`layout` says what the numbers are where no header does, and `choices` names the headings
    of some roles. Cities with no names are numbered from `first_id`."""
    for role in choices.keys() - set(ROLES):
        raise InputError(f"columns: {role!r} is no role; {suggestion(role, ROLES)}")
    is_matrix = layout == "matrix" or bool(choices.keys() & set(LEG_ROLES))
    if is_matrix and (choices.keys() - set(LEG_ROLES) or layout not in (None, "matrix")):
        raise InputError(f"{sheet.path}: distances take no other columns than from, to and cost")
    if is_matrix or (layout is None and not choices and holds_distances(sheet)):
        return _from_distances(sheet, choices, first_id)
    return _from_points(sheet, layout, choices, first_id)


def _from_distances(sheet: Sheet, choices: Mapping[str, str], first_id: int) -> NamedInstance:
    matrix = as_matrix(replace(sheet, allows_negative=True), choices=choices)
    notes = list(matrix.notes)
    try:
        instance = checked_instance(sheet.path.stem, "matrix", matrix.values, notes)
    except InvalidRow as error:
        raise InputError(f"{sheet.path}, the matrix's row {error.index + 1}: {error}") from None
    names = matrix.labels or [str(first_id + row) for row in range(len(instance))]
    counts = Counter(names)
    ids = [
        name if name and counts[name] == 1 else f"{name} (row {row})".lstrip()
        for row, name in enumerate(names, start=1)
    ]
    notes += ["Names that repeat or are missing were told apart by their rows."] * (ids != names)
    return NamedInstance(instance, as_ids(ids), notes=tuple(notes), aliases=[names])


def _from_points(
    sheet: Sheet, layout: Layout | None, choices: Mapping[str, str], first_id: int
) -> NamedInstance:
    header, chosen = chosen_roles(sheet, choices)
    places = chosen_places(sheet, header, chosen, layout) if header else None
    places = places or written_places(sheet, layout) or find_places(sheet, layout)
    if not places.rows:
        raise InputError(f"{sheet.path}: no row holds two coordinates")
    LIMIT.check(sheet.path, len(places.rows))
    places, ids = named_places(sheet, places, chosen.get("name"))
    rows, points = places.rows, read_points(sheet, places)
    try:
        instance = checked_instance(sheet.path.stem, places.columns.layout, points, sheet.notes)
    except InvalidRow as error:
        raise sheet.error(rows[error.index], error.cause) from None
    return NamedInstance(
        instance,
        ids or list(range(first_id, first_id + len(rows))),
        notes=tuple(dict.fromkeys(sheet.notes)),
        aliases=[[row.cell(at) for row in rows] for at in text_columns(places)],
        headings=_headings(sheet, places),
        cells=[row.cells for row in rows],
    )


def _headings(sheet: Sheet, places: Places) -> list[str]:
    """Those in a language that names no coordinates are still worth keeping."""
    width, header = max(len(row.cells) for row in places.rows), places.header
    if header is None:
        above = [row for row in sheet.rows[:100] if row.line < places.rows[0].line][-1:]
        fits = above and len(above[0].cells) == width and not any(map(is_number, above[0].cells))
        header = above[0] if fits else Row(0, [])
    return [header.cell(at) or f"column {at + 1}" for at in range(max(width, len(header.cells)))]
