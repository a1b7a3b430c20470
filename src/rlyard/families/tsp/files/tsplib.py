"""Reads TSPLIB's problem and tour files (Reinelt, TSPLIB 95)."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

import numpy as np

from rlyard.contract import InputError
from rlyard.families.tsp.problem.instance import Floats, Instance, Rule, Tour
from rlyard.files.text import read_text

LARGEST_MATRIX = 5000
LARGEST_NUMBER = 1e15  # whole-number distances stay exact below this
_RULES = ("EUC_2D", "CEIL_2D", "ATT", "GEO", "EXPLICIT")
_OTHER_TYPES = {
    "ATSP": "asymmetric TSP",
    "CVRP": "vehicle routing",
    "HCP": "Hamiltonian cycle",
    "SOP": "sequential ordering",
    "TOUR": "a tour, not a problem",
}
_KEYS = {
    *("NAME", "TYPE", "COMMENT", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT"),
    *("NODE_COORD_TYPE", "DISPLAY_DATA_TYPE"),
}
_CONSTRAINTS = {"CAPACITY", "DISTANCE", "EDGE_DATA_FORMAT", "SALESMEN", "SERVICE_TIME", "VEHICLES"}
_SECTIONS = {"NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION"}

# The triangle that each layout fills row by row, and how far it stays off the diagonal.
# For a symmetric matrix, a triangle by columns is the opposite one by rows.
_TRIANGLES = {
    "UPPER_ROW": (np.triu_indices, 1),
    "LOWER_COL": (np.triu_indices, 1),
    "UPPER_DIAG_ROW": (np.triu_indices, 0),
    "LOWER_DIAG_COL": (np.triu_indices, 0),
    "LOWER_ROW": (np.tril_indices, -1),
    "UPPER_COL": (np.tril_indices, -1),
    "LOWER_DIAG_ROW": (np.tril_indices, 0),
    "UPPER_DIAG_COL": (np.tril_indices, 0),
}
_KEYWORD_LINE = re.compile(r"([A-Za-z][A-Za-z_]+)\s*(?:(:)|\s|$)\s*(.*)")


class UnsupportedProblem(InputError):
    """A well-formed file, but not a plain symmetric TSP that rlyard solves."""


@dataclass(frozen=True)
class Problem:
    """An instance with what its file calls the cities, and where it would draw them."""

    instance: Instance
    ids: list[int] | list[str]
    display: Floats | None = None
    notes: tuple[str, ...] = ()  # what the reader had to assume


@dataclass
class _Document:
    path: Path
    keys: dict[str, str] = field(default_factory=dict)
    sections: dict[str, list[tuple[int, str]]] = field(default_factory=dict)  # numbered lines
    cut_short: bool = False

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.path}{f', line {line}' if line else ''}: {cause}")

    def unsupported(self, cause: str) -> UnsupportedProblem:
        return UnsupportedProblem(f"{self.path}: {cause}")

    def word(self, key: str) -> str:
        """A key's first word: some files put an author's name after the value."""
        return next(iter(self.keys.get(key, "").upper().split()), "")

    def section(self, name: str) -> list[tuple[int, str]]:
        if name not in self.sections:
            raise self.error(f"there is no {name}; is the file truncated?")
        return self.sections[name]

    def numbers(self, line: int, text: str) -> list[float]:
        values = []
        for word in text.split():
            try:
                value = float(word)
            except ValueError:
                raise self.error(f"{word[:40]!r} is not a number", line) from None
            if not abs(value) <= LARGEST_NUMBER:
                raise self.error(f"{word} is not a finite number of at most 1e15", line)
            values.append(value)
        return values


def looks_like_tsplib(text: str) -> bool:
    markers = r"^[ \t]*(\w+_SECTION[ \t:]*$|DIMENSION[ \t]*:[ \t]*\d+[ \t]*$|EDGE_WEIGHT_TYPE\b)"
    return re.search(markers, text.lstrip()[:20_000], re.MULTILINE | re.IGNORECASE) is not None


def read_tsplib(path: Path, text: str | None = None) -> Problem:
    document = _parse(path, read_text(path) if text is None else text)
    _refuse_other_problems(document)
    dimension = document.word("DIMENSION")
    if not re.fullmatch(r"0*[1-9][0-9]{0,11}", dimension):
        found = f"is {dimension!r}" if dimension else "is missing"
        raise document.error(f"DIMENSION {found}; it should be the number of cities")
    size, rule = int(dimension), cast(Rule, document.word("EDGE_WEIGHT_TYPE"))

    display = None
    if rule == "EXPLICIT":
        data, ids = _matrix(document, size), list(range(1, size + 1))
        for name in sorted(document.sections.keys() - {"EDGE_WEIGHT_SECTION"}):
            shown, points = _coordinates(document, name, size)
            display = points[np.argsort(shown)]
    else:
        ids, data = _coordinates(document, "NODE_COORD_SECTION", size)
        if rule == "GEO" and np.abs(data[:, 0]).max() > 91:
            city = ids[np.abs(data[:, 0]).argmax()]
            raise document.error(f"city {city} has a latitude beyond 90; GEO puts latitude first")
    if document.cut_short:
        raise document.error(
            "it stops within a line, with no EOF, so it may be truncated; if it is whole, add EOF"
        )
    name = Path(path.name.removesuffix(".gz")).stem
    notes = tuple(
        f"{key} is not a TSPLIB key, and had no effect."
        for key in document.keys
        if key not in _KEYS
    )
    return Problem(Instance(name, rule, data), ids, display, notes)


def read_tour(path: Path, ids: list[int] | list[str]) -> Tour:
    document = _parse(path, read_text(path))
    lines = document.section("TOUR_SECTION")
    named = [value for line, text in lines for value in document.numbers(line, text)]
    named = named[: named.index(-1)] if -1 in named else named
    index: dict[object, int] = {name: position for position, name in enumerate(ids)}
    if len(named) != len(ids) or set(named) != set(index):
        raise document.error(f"the tour does not visit each of the {len(ids)} cities once")
    return np.array([index[name] for name in named])


def _parse(path: Path, text: str) -> _Document:
    document, section = _Document(path), None
    lines = text.split("\n")
    for number, line in enumerate(lines, start=1):
        line = line.strip()
        if not line or line.startswith("#"):
            continue
        match = _KEYWORD_LINE.fullmatch(line)
        key, value = (match[1].upper(), match[3]) if match else ("", "")
        if key == "EOF":
            if any(rest.strip(" \t\x1a") not in ("", "EOF") for rest in lines[number:]):
                raise document.error("there is more after EOF; give one problem a file", number)
            return document
        if key.endswith("_SECTION"):
            if key in document.sections:
                raise document.error(f"{key} is given twice", number)
            section = document.sections[key] = [(number, value)] if value else []
        elif match and (match[2] or key in _KEYS):
            if key != "COMMENT" and document.keys.setdefault(key, value) != value:
                raise document.error(f"{key} is given twice", number)
            section = None
        elif section is not None:
            section.append((number, line))
        else:
            raise document.error(f"expected `KEY : value` or a section, not {line[:40]!r}", number)
    document.cut_short = section is not None and lines[-1][-1:].strip() != ""
    return document


def _refuse_other_problems(document: _Document) -> None:
    kind = document.word("TYPE") or "TSP"
    if kind != "TSP":
        meaning = f" ({_OTHER_TYPES[kind]})" if kind in _OTHER_TYPES else ""
        raise document.unsupported(f"TYPE {kind}{meaning} is not supported, only the symmetric TSP")
    if "FIXED_EDGES_SECTION" in document.sections:
        raise document.unsupported("fixed edges (FIXED_EDGES_SECTION) are not supported")
    for name in [*document.sections.keys() - _SECTIONS, *document.keys.keys() & _CONSTRAINTS]:
        raise document.unsupported(f"{name} is not supported")
    rule = document.word("EDGE_WEIGHT_TYPE")
    if not rule:
        raise document.error(f"EDGE_WEIGHT_TYPE is missing; choose from {', '.join(_RULES)}")
    if rule not in _RULES:
        supported = ", ".join(_RULES)
        raise document.unsupported(f"EDGE_WEIGHT_TYPE {rule} is not supported, only {supported}")
    if rule != "EXPLICIT" and "EDGE_WEIGHT_SECTION" in document.sections:
        raise document.error(f"an EDGE_WEIGHT_SECTION needs EDGE_WEIGHT_TYPE EXPLICIT, not {rule}")


def _coordinates(document: _Document, section: str, size: int) -> tuple[list[int], Floats]:
    rows: dict[int, list[float]] = {}
    for line, text in document.section(section):
        city, *point = document.numbers(line, text)
        if len(point) != 2 or not city.is_integer():
            hint = "; is the file truncated?" if len(point) < 2 else ""
            raise document.error(f"expected an id and two coordinates: {text[:60]!r}{hint}", line)
        if int(city) in rows:
            raise document.error(f"city {int(city)} is listed twice", line)
        rows[int(city)] = point
    if len(rows) != size:
        hint = "the file is truncated or " if len(rows) < size else ""
        raise document.error(
            f"DIMENSION is {size}, but {section} lists {len(rows)} cities: {hint}DIMENSION is wrong"
        )
    return list(rows), np.array(list(rows.values()))


def _matrix(document: _Document, size: int) -> Floats:
    layout = document.word("EDGE_WEIGHT_FORMAT")
    if layout != "FULL_MATRIX" and layout not in _TRIANGLES:
        found = f"{layout} is unknown" if layout else "is missing"
        layouts = ", ".join(["FULL_MATRIX", *_TRIANGLES])
        raise document.error(f"EDGE_WEIGHT_FORMAT {found}; choose from {layouts}")
    if size > LARGEST_MATRIX:
        raise document.unsupported(
            f"DIMENSION is {size}; a matrix may have {LARGEST_MATRIX} cities"
        )
    lines = document.section("EDGE_WEIGHT_SECTION")
    values = np.fromiter((v for line, text in lines for v in document.numbers(line, text)), float)
    cells = size * size
    if layout in _TRIANGLES:
        cells = (cells + (-size if _TRIANGLES[layout][1] else size)) // 2
    if len(values) != cells:
        hint = "the file is truncated or " if len(values) < cells else ""
        raise document.error(
            f"DIMENSION {size} as {layout} needs {cells} weights, but there are {len(values)}:"
            f" {hint}DIMENSION is wrong"
        )
    if layout == "FULL_MATRIX":
        matrix = values.reshape(size, size)
        if len(uneven := np.argwhere(matrix != matrix.T)):
            a, b = uneven[0]
            raise document.unsupported(
                f"an asymmetric matrix is not supported: city {a + 1} to {b + 1} is"
                f" {matrix[a, b]:g}, but back is {matrix[b, a]:g}"
            )
    else:
        indices, offset = _TRIANGLES[layout]
        rows, columns = indices(size, offset)
        matrix = np.zeros((size, size))
        matrix[rows, columns] = matrix[columns, rows] = values
    np.fill_diagonal(matrix, 0)
    return matrix
