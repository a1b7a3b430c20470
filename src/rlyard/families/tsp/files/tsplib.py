"""Reads TSPLIB's problem and tour files (Reinelt, TSPLIB 95)."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

import numpy as np

from rlyard.families.tsp.problem.instance import Floats, Instance, Rule, Tour
from rlyard.files.text import read_text
from rlyard.files.tsplib import LARGEST_NUMBER, Document, parse, read_coordinates, read_weights

_RULES = ("EUC_2D", "CEIL_2D", "FLOOR_2D", "ATT", "GEO", "EXPLICIT")
_OTHER_TYPES = {
    "ATSP": "asymmetric TSP",
    "CVRP": "vehicle routing",
    "HCP": "Hamiltonian cycle",
    "SOP": "sequential ordering",
    "TOUR": "a tour, not a problem",
}
_KEYS = {
    *("NAME", "TYPE", "COMMENT", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT"),
    *("NODE_COORD_TYPE", "DISPLAY_DATA_TYPE", "SCALE", "VEHICLES", "SALESMEN"),
}
_CONSTRAINTS = {"CAPACITY", "DISTANCE", "EDGE_DATA_FORMAT", "SERVICE_TIME"}
_SECTIONS = {"NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION"}


@dataclass(frozen=True)
class NamedInstance:
    """An instance with what its file calls the cities, and where it would draw them."""

    instance: Instance
    ids: list[int] | list[str]
    display: Floats | None = None
    notes: tuple[str, ...] = ()  # what the reader had to assume
    source: str = "cities"  # what messages call the file
    aliases: list[list[str]] = field(default_factory=list)  # other columns that name the cities
    headings: list[str] = field(default_factory=list)  # of a table's own columns
    cells: list[list[str]] = field(default_factory=list)  # each city's, in those columns


def read_tsplib(path: Path, text: str | None = None, takes_routes: bool = False) -> NamedInstance:
    """One-way costs and forbidden legs are refused, unless the caller `takes_routes`."""
    document = parse(path, read_text(path) if text is None else text, _KEYS)
    _refuse_other_problems(document, takes_routes)
    size, rule = document.dimension(), cast(Rule, document.word("EDGE_WEIGHT_TYPE"))

    display = None
    if rule == "EXPLICIT":
        data, ids = read_weights(document, size), list(range(1, size + 1))
        if not takes_routes:
            _refuse_routes(document, data)
        for name in sorted(document.sections.keys() - {"EDGE_WEIGHT_SECTION"}):
            shown, points = read_coordinates(document, name, size)
            display = points[np.argsort(shown)]
    else:
        ids, data = read_coordinates(document, "NODE_COORD_SECTION", size)
        if rule == "GEO" and np.abs(data[:, 0]).max() > 91:
            city = ids[np.abs(data[:, 0]).argmax()]
            raise document.error(f"city {city} has a latitude beyond 90; GEO puts latitude first")
    document.check_ending()
    name = Path(path.name.removesuffix(".gz")).stem
    notes = tuple(
        f"{key} is not a TSPLIB key, and had no effect."
        for key in document.keys
        if key not in _KEYS
    )
    if (scale := document.scale()) != 1:
        data = _scaled(document, data, scale)
        notes += (f"Lengths are multiplied by the file's SCALE, {scale}, and then rounded.",)
    return NamedInstance(Instance(name, rule, data), ids, display, notes)


def read_tour(path: Path, ids: list[int] | list[str]) -> Tour:
    document = parse(path, read_text(path), _KEYS)
    lines = document.section("TOUR_SECTION")
    named = [value for line, text in lines for value in document.numbers(line, text)]
    named = named[: named.index(-1)] if -1 in named else named
    index: dict[object, int] = {name: position for position, name in enumerate(ids)}
    if len(named) != len(ids) or set(named) != set(index):
        raise document.error(f"the tour does not visit each of the {len(ids)} cities once")
    return np.array([index[name] for name in named])


def _refuse_other_problems(document: Document, takes_routes: bool) -> None:
    kind = document.word("TYPE") or "TSP"
    if kind != "TSP" and not (takes_routes and kind == "ATSP"):
        meaning = f" ({_OTHER_TYPES[kind]})" if kind in _OTHER_TYPES else ""
        known = "TSP and ATSP" if takes_routes else "the symmetric TSP"
        raise document.unsupported(f"TYPE {kind}{meaning} is not supported, only {known}")
    if "FIXED_EDGES_SECTION" in document.sections:
        raise document.unsupported("fixed edges (FIXED_EDGES_SECTION) are not supported")
    for name in [*document.sections.keys() - _SECTIONS, *document.keys.keys() & _CONSTRAINTS]:
        raise document.unsupported(f"{name} is not supported")
    for name in ("VEHICLES", "SALESMEN"):
        if document.keys.get(name, "1") != "1":
            raise document.unsupported(f"{name} is not supported, unless it is 1")
    rule = document.word("EDGE_WEIGHT_TYPE")
    if not rule:
        raise document.error(f"EDGE_WEIGHT_TYPE is missing; choose from {', '.join(_RULES)}")
    if rule not in _RULES:
        supported = ", ".join(_RULES)
        raise document.unsupported(f"EDGE_WEIGHT_TYPE {rule} is not supported, only {supported}")
    if rule != "EXPLICIT" and "EDGE_WEIGHT_SECTION" in document.sections:
        raise document.error(f"an EDGE_WEIGHT_SECTION needs EDGE_WEIGHT_TYPE EXPLICIT, not {rule}")


def _scaled(document: Document, data: Floats, scale: int) -> Floats:
    rule = document.word("EDGE_WEIGHT_TYPE")
    if rule == "GEO":
        raise document.unsupported("SCALE is not supported with GEO")
    if scale * np.abs(data).max(where=np.isfinite(data), initial=0) > LARGEST_NUMBER:
        raise document.error(f"SCALE {scale} takes its numbers beyond 1e15")
    return np.floor(scale * data + 0.5) if rule == "EXPLICIT" else scale * data


def _refuse_routes(document: Document, matrix: Floats) -> None:
    if np.isinf(matrix).any():
        raise document.unsupported("forbidden legs are not supported")
    if len(uneven := np.argwhere(matrix != matrix.T)):
        a, b = uneven[0]
        raise document.unsupported(
            f"an asymmetric matrix is not supported: city {a + 1} to {b + 1} is"
            f" {matrix[a, b]:g}, but back is {matrix[b, a]:g}"
        )
