"""Reads VRPLIB files: TSPLIB's syntax, with the keys that CVRPLIB and LKH-3 added."""

import re
from pathlib import Path

import numpy as np

from rlyard.families.vrp.files.stops import NOUNS, Stops
from rlyard.families.vrp.files.unsupported import constraint_in
from rlyard.families.vrp.problem.instance import Floats, Rounding
from rlyard.files.tsplib import Document, parse, read_weights

_TYPES = {"", "VRP", "CVRP", "AVRP", "ACVRP", "VRPTW", "CVRPTW", "ACVRPTW", "OVRP"}
_OTHER_TYPES = {
    r"A?TSP": "one tour, which `rlyard solve tsp` finds",
    r"MD.*": "several depots",
    r".*PD.*": "pickups and deliveries",
    r".*VRPM?B.*": "backhauls",
    r"(HF?|FSM|SD).*": "a mixed fleet",
    r"A?DC?VRP.*": "a limit on a route's length",
    r"PC.*|TOP.*": "prizes",
    r"MT.*|.*MT": "several trips for a vehicle",
    r"PVRP.*": "visits on several days",
}
_RULES: dict[str, Rounding] = {
    "EUC_2D": "nearest",
    "CEIL_2D": "ceil",
    "FLOOR_2D": "floor",
    "EXACT_2D": "none",
    "EXPLICIT": "none",
}
_KEYS = {
    *("NAME", "TYPE", "COMMENT", "DIMENSION", "CAPACITY", "VEHICLES", "SERVICE_TIME", "DISTANCE"),
    *("EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE"),
    "SCALE",
}
_REMARK = re.compile(r"AUTHORS?|SOURCE|DATE|LICEN[CS]E|BKS|(BEST|OPTIM)\w*")
_SECTIONS = {
    f"{name}_SECTION"
    for name in (
        *("NODE_COORD", "DISPLAY_DATA", "EDGE_WEIGHT", "DEPOT"),
        *("DEMAND", "TIME_WINDOW", "SERVICE_TIME"),
    )
}


def read_vrplib(path: Path, text: str) -> Stops:
    document = parse(path, text, _KEYS)
    document.nouns = NOUNS
    _refuse_other_problems(document)
    size, is_explicit = document.dimension(), document.word("EDGE_WEIGHT_TYPE") == "EXPLICIT"

    demands = _by_node(document, "DEMAND_SECTION", 1, size)
    stops = Stops(source=str(path), ids=sorted(demands), is_open=document.word("TYPE") == "OVRP")

    def values(section: str, width: int) -> Floats:
        rows = _by_node(document, section, width, size)
        if strangers := rows.keys() - demands.keys():
            raise document.error(f"{section} has node {min(strangers)}, but DEMAND_SECTION has not")
        return np.array([rows[node] for node in sorted(rows)])

    stops.demands = np.array([demands[node][0] for node in sorted(demands)])
    if "NODE_COORD_SECTION" in document.sections or not is_explicit:
        stops.coordinates = values("NODE_COORD_SECTION", 2)
    elif "DISPLAY_DATA_SECTION" in document.sections:
        stops.coordinates = values("DISPLAY_DATA_SECTION", 2)
    if is_explicit:
        stops.distances = read_weights(document, size)
    if "TIME_WINDOW_SECTION" in document.sections or document.word("TYPE").endswith("TW"):
        stops.windows = values("TIME_WINDOW_SECTION", 2)
    stops.depots = _depots(document, stops)
    if "SERVICE_TIME_SECTION" in document.sections:
        if _number(document, "SERVICE_TIME"):
            raise document.error("has both SERVICE_TIME and a SERVICE_TIME_SECTION; keep one")
        stops.service = values("SERVICE_TIME_SECTION", 1)[:, 0]
    elif (service := _number(document, "SERVICE_TIME")) is not None:
        stops.service = np.full(size, service)
        stops.service[stops.depots] = 0

    stops.capacity = _number(document, "CAPACITY")
    if (vehicles := _number(document, "VEHICLES")) is not None:
        if not vehicles.is_integer() or vehicles < 1:
            raise document.error(f"VEHICLES is {vehicles:g}; it should be a whole number above 0")
        stops.vehicles = int(vehicles)
    stops.rounding, stops.scale = _RULES[document.word("EDGE_WEIGHT_TYPE")], document.scale()
    if "SCALE" in document.keys:  # LKH then rounds exact lengths and matrices too
        stops.rounding = "nearest" if stops.rounding == "none" else stops.rounding
    elif stops.rounding == "nearest" and stops.windows is not None:
        stops.rounding = "dimacs"
    if not text.endswith("-1"):
        document.check_ending()
    return stops


def _refuse_other_problems(document: Document) -> None:
    if _number(document, "DISTANCE") == 0:  # some files say "no limit" so
        del document.keys["DISTANCE"]
    unknown = [
        *(key for key in document.keys if key == "DISTANCE" or key not in _KEYS),
        *(section for section in document.sections if section not in _SECTIONS),
    ]
    for name in unknown:
        if not _REMARK.fullmatch(name):
            meaning = constraint_in(name, is_keyword=True)
            raise document.unsupported(f"{name}{_bracketed(meaning)} is not supported")
    if (kind := document.word("TYPE")) not in _TYPES:
        meanings = (text for pattern, text in _OTHER_TYPES.items() if re.fullmatch(pattern, kind))
        raise document.unsupported(f"TYPE {kind}{_bracketed(next(meanings, ''))} is not supported")
    rule, rules = document.word("EDGE_WEIGHT_TYPE"), ", ".join(_RULES)
    if not rule:
        raise document.error(f"EDGE_WEIGHT_TYPE is missing; choose from {rules}")
    if rule not in _RULES:
        raise document.unsupported(f"EDGE_WEIGHT_TYPE {rule} is not supported, only {rules}")
    if rule != "EXPLICIT" and "EDGE_WEIGHT_SECTION" in document.sections:
        raise document.error(f"an EDGE_WEIGHT_SECTION needs EDGE_WEIGHT_TYPE EXPLICIT, not {rule}")


def _bracketed(meaning: str | None) -> str:
    return f" ({meaning})" if meaning else ""


def _number(document: Document, key: str) -> float | None:
    if key not in document.keys:
        return None
    if not re.fullmatch(r"\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", value := document.keys[key]):
        raise document.error(f"{key} is {value[:40]!r}; it should be one number, and not negative")
    return float(value)


def _by_node(document: Document, section: str, width: int, size: int) -> dict[int, list[float]]:
    rows: dict[int, list[float]] = {}
    for line, text in document.section(section):
        node, *values = document.numbers(line, text)
        if len(values) > width and section in ("DEMAND_SECTION", "TIME_WINDOW_SECTION"):
            several = "kinds of load" if width == 1 else "time windows for a stop"
            raise document.unsupported(f"several {several} (line {line}) are not supported")
        if len(values) != width or not node.is_integer():
            expected = "a node and " + ("a number" if width == 1 else "two numbers")
            hint = "; is the file truncated?" if len(values) < width else ""
            raise document.error(f"expected {expected} in {section}: {text[:60]!r}{hint}", line)
        if rows.setdefault(int(node), values) is not values:
            raise document.error(f"node {int(node)} is in {section} twice", line)
    if len(rows) != size:
        hint = "the file is truncated or " if len(rows) < size else ""
        raise document.error(
            f"DIMENSION is {size}, but {section} lists {len(rows)} nodes: {hint}DIMENSION is wrong"
        )
    return rows


def _depots(document: Document, stops: Stops) -> list[int]:
    lines = document.sections.get("DEPOT_SECTION", [])
    nodes = [node for line, text in lines for node in document.numbers(line, text) if node != -1]
    row: dict[object, int] = {node: row for row, node in enumerate(stops.ids)}
    if len(set(nodes)) > 1:
        raise document.unsupported("several depots (DEPOT_SECTION) are not supported")
    if not nodes:
        stops.notes.append(f"No DEPOT_SECTION names the depot: it is node {stops.ids[0]}.")
        return [0]
    if nodes[0] not in row:
        raise document.error(f"the depot, {nodes[0]:g}, is none of the nodes", lines[0][0])
    return [row[nodes[0]]]
