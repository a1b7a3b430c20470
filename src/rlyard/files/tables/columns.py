"""Says which columns of a table hold the coordinates, and which could name the places."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from rlyard.contract import InputError, suggestion
from rlyard.files.tables.sheet import Row, Sheet, is_number

Layout: TypeAlias = Literal["xy", "latlon", "lonlat", "matrix"]  # Columns never has lonlat

ADD_A_HEADER = "add a header such as name,x,y or name,lat,lon"
TOP = 50  # rows in which a header is looked for
AXES = {
    "x": {"x", "xcoord", "xpos", "easting", "east"},
    "y": {"y", "ycoord", "ypos", "northing", "north"},
    "z": {"z", "zcoord", "zpos"},
    "lat": {"lat", "latitude", "latitud", "latitudine", "breite", "breitengrad"},
    "lon": {"lon", "lng", "long", "longitude", "longitud", "longitudine", "länge", "längengrad"},
}
_PAIRS: dict[Layout, tuple[str, str]] = {"xy": ("x", "y"), "latlon": ("lat", "lon")}
SIGN_WORDS = {"ns", "ew", "hemisphere", "hem", "dir", "direction", "ref"}
_SERIAL_WORDS = {"no", "nr", "number", "index", "code"}  # alone: "zip code" is no id
_NAME_WORDS = {
    "name",
    "label",
    "city",
    "town",
    "place",
    "location",
    "stop",
    "site",
    "point",
    "node",
}


@dataclass(frozen=True)
class Columns:
    layout: Layout
    values: list[int]
    labels: list[int]  # those that could name the places, the likeliest first
    must_name: bool = False  # whether they are surely meant as names
    is_swapped: bool = False  # whether one cell holds the longitude and then the latitude


def words(cell: str) -> set[str]:
    return set(split_words(cell))


def folded(name: str) -> str:
    """Equal for names that differ only in case, spacing, or how their accents are encoded."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def split_words(cell: str) -> list[str]:
    cell = unicodedata.normalize("NFC", cell)
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).lower())


def offered_layouts(header: Row) -> dict[Layout, list[int]]:
    """The pairs of coordinates that a row names, with their columns."""
    axes = _axes(header)
    offered = {
        layout: [axes[first][0], axes[second][0]]
        for layout, (first, second) in _PAIRS.items()
        if axes[first] and axes[second] and axes[first] != axes[second]
    }
    if "latlon" in offered and set(offered["latlon"]) == set(offered.get("xy", ())):
        del offered["xy"]  # as in "Latitude (Y)"
    return offered


def named_columns(sheet: Sheet, header: Row, layout: Layout | None) -> Columns:
    axes, offered = _axes(header), offered_layouts(header)
    if layout == "lonlat" and "latlon" not in offered:  # x and y, as a GIS saves degrees
        planar = named_columns(sheet, header, "xy")
        return replace(planar, layout="latlon", values=planar.values[::-1])
    if layout == "latlon" and "latlon" not in offered:  # and as some people do
        return replace(named_columns(sheet, header, "xy"), layout="latlon")
    layout = "latlon" if layout == "lonlat" else layout
    if layout is None and len(offered) > 1:
        raise sheet.error(header, "has both x, y and lat, lon; choose a layout, xy or latlon")
    stated = next(iter(offered))
    layout = layout or stated
    if layout not in offered:
        raise sheet.error(header, f"the header says {stated}, but the layout given is {layout}")
    if layout == "xy" and axes["z"]:
        raise sheet.error(header, "has a z column, but only two dimensions are supported")
    for axis in _PAIRS[layout]:
        if len(axes[axis]) > 1:
            names = " and ".join(repr(header.cells[at]) for at in axes[axis])
            raise sheet.error(header, f"{names} could each be {axis}; keep one")

    values = offered[layout]
    labels = name_columns(header, values)
    return Columns(layout, values, labels or list(range(min(values))), bool(labels))


def name_columns(header: Row, taken: Collection[int]) -> list[int]:
    """Those whose headings speak of ids, and then of names."""
    others = {at: words(cell) for at, cell in enumerate(header.cells) if at not in taken}
    labels = [
        at for at, found in others.items() if "id" in found or (found and found <= _SERIAL_WORDS)
    ]
    return labels + [at for at, found in others.items() if found & _NAME_WORDS]


def parse_choices(text: str) -> dict[str, str]:
    """`--columns lat=A,lon=B` as a mapping. A heading may hold a comma."""
    pairs = [part.partition("=") for part in re.split(r",(?=\s*\w+\s*=)", text)]
    choices = {role.strip().lower(): heading.strip() for role, _, heading in pairs}
    if len(choices) < len(pairs) or not all(choices.values()):
        raise InputError(f"columns should be like lat=A,lon=B, with each role once (got {text!r})")
    return choices


def chosen_roles(sheet: Sheet, choices: Mapping[str, str]) -> tuple[Row | None, dict[str, int]]:
    """With those that the format fixes, unless the user has chosen other coordinates."""
    header, chosen = chosen_columns(sheet, choices) if choices else (None, {})
    if sheet.roles and not chosen.keys() & {*AXES, "coordinates"}:
        return sheet.rows[0], sheet.roles | chosen
    return header, chosen


def chosen_columns(sheet: Sheet, choices: Mapping[str, str]) -> tuple[Row, dict[str, int]]:
    """The header that holds the headings which a user gave for some roles, and their columns."""
    wanted = {role: folded(str(heading)) for role, heading in choices.items()}
    header = max(
        sheet.rows[:TOP] or [Row(1, [])],
        key=lambda row: (len({*wanted.values()} & {*map(folded, row.cells)}), len(row.cells)),
    )
    cells = [folded(cell) for cell in header.cells]
    for role, heading in wanted.items():
        if cells.count(heading) > 1:
            raise sheet.error(header, f"two columns are called {choices[role]!r}")
        if heading not in cells:
            hint = suggestion(str(choices[role]), header.cells)
            raise sheet.error(header, f"no column is called {choices[role]!r}; {hint}")
    return header, {role: cells.index(heading) for role, heading in wanted.items()}


def guessed_columns(sheet: Sheet, rows: list[Row], layout: Layout | None) -> Columns:
    sample, width = rows[:100], len(rows[0].cells)
    numeric = [
        at
        for at in range(width)
        if 2 * sum(is_number(row.cell(at)) for row in sample) >= len(sample)
    ]
    labels = [at for at in range(width) if at not in numeric]
    if len(numeric) == 3 and _are_consecutive([row.cell(numeric[0]) for row in rows]):
        numeric, labels = numeric[1:], [numeric[0], *labels]
    if len(numeric) != 2:
        cause = f"has {len(numeric)} columns of numbers, so the coordinates are unclear"
        raise sheet.error(rows[0], f"{cause}; {ADD_A_HEADER}")
    if layout == "lonlat":
        layout, numeric = "latlon", numeric[::-1]
    return Columns(layout or "xy", numeric, labels, must_name=bool(labels))


def place_ids(sheet: Sheet, rows: list[Row], columns: Columns) -> list[int] | list[str]:
    """From the first column that gives each place a name of its own, or else 1..n."""
    faults = []
    for column in (at for at in columns.labels if any(row.cell(at) for row in rows)):
        seen: dict[str, int] = {}
        for row in rows:
            name = row.cell(column)
            if not name:
                cause = f"this {sheet.nouns[0]} has no name in column {column + 1}"
                faults.append(sheet.error(row, cause))
                break
            if seen.setdefault(name, row.line) != row.line:
                cause = f"the name {name[:40]!r} is on line {seen[name]} too; make the names differ"
                faults.append(sheet.error(row, cause))
                break
        else:
            return as_ids(list(seen))
    if faults and columns.must_name:
        raise faults[0]
    return list(range(1, len(rows) + 1))


def as_ids(names: list[str]) -> list[int] | list[str]:
    """Numbers, where nothing is lost by that."""
    if all(re.fullmatch(r"0|[1-9][0-9]{0,14}", name) for name in names):
        return [int(name) for name in names]
    return names


def _axes(header: Row) -> dict[str, list[int]]:
    """A column called just `x` outranks one that only mentions it."""
    cells = [words(cell) for cell in header.cells]
    cells = [set() if len(found) > 1 and found & SIGN_WORDS else found for found in cells]
    return {
        axis: [at for at, found in enumerate(cells) if found and found <= names]
        or [at for at, found in enumerate(cells) if found & names]
        for axis, names in AXES.items()
    }


def _are_consecutive(cells: list[str]) -> bool:
    """In any order. Numbers that merely rise could be a sorted coordinate."""
    if not all(re.fullmatch(r"[0-9]{1,18}", cell) for cell in cells):
        return False
    numbers = sorted(map(int, cells))
    return numbers == list(range(numbers[0], numbers[0] + len(numbers)))
