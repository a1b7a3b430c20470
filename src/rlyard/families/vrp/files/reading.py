"""Reads a routing problem from a file in any of the formats, which its content tells."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from rlyard.contract import InputError
from rlyard.families.vrp.files.deliveries import Deliveries, Options, as_problem
from rlyard.families.vrp.files.stops import LIMIT, Stops
from rlyard.families.vrp.files.table import read_table
from rlyard.families.vrp.files.vrplib import read_vrplib
from rlyard.families.vrp.problem.instance import Floats, Instance
from rlyard.files.tables.columns import Layout, folded
from rlyard.files.tables.limits import read_limited
from rlyard.files.tables.matrix import Matrix
from rlyard.files.tables.opening import naming_the_sheet, open_file
from rlyard.files.tables.sheet import Sheet, is_number
from rlyard.files.tsplib import Document, UnsupportedProblem, looks_like_tsplib

_FIELDS = "number, x, y, demand, ready time, due date and service time"


def read_instance(path: Path, rounding: str | None = None) -> Instance:
    """With the rounding that is the format's custom, unless another is given. A constraint that
    is not supported raises UnsupportedProblem, and any other fault InputError."""
    return read_problem(path, rounding).instance


def read_problem(path: Path, rounding: str | None = None) -> Deliveries:
    return as_problem(read_stops(path), Options(rounding=rounding))


def read_stops(
    path: Path,
    layout: Layout | None = None,
    choices: Mapping[str, str] | None = None,
    has_matrix: bool = False,
    sheet: str | None = None,
) -> Stops:
    text = open_file(path, sheet, LIMIT)
    if isinstance(text, Sheet):
        with naming_the_sheet(text):
            return read_table(text, layout, choices or {}, has_matrix)
    if looks_like_li_and_lim(text):
        raise UnsupportedProblem(f"{path}: pickups and deliveries are not supported")
    is_vrplib = looks_like_tsplib(text)
    if not (is_vrplib or looks_like_solomon(text)):
        return read_table(read_limited(path, text, LIMIT), layout, choices or {}, has_matrix)
    if layout or choices:
        raise InputError(f"{path}: is no table, so give neither a layout nor columns")
    return read_vrplib(path, text) if is_vrplib else read_solomon(path, text)


def in_order_of(stops: Stops, matrix: Matrix) -> Floats:
    """A labelled matrix goes by the stops' names, and any other by their order."""
    size, source = len(matrix.values), matrix.source
    stops.notes += [f"{source}: {note}" for note in matrix.notes]
    if matrix.labels is not None:
        nearest = None
        for fold in (str, folded):
            position = {fold(label): at for at, label in enumerate(matrix.labels)}
            for names in stops.namings():
                found = np.array([position.get(fold(name), -1) for name in names])
                if found.min() >= 0 and len(set(found)) == len(names) and len(position) == size:
                    if size > len(names):
                        stops.notes.append(f"{source}: {size - len(names)} places are no stops.")
                    return matrix.values[np.ix_(found, found)]
                if nearest is None or (found >= 0).sum() > (nearest >= 0).sum():
                    nearest = found
        # Numbering from 0 in order is how pandas writes a matrix that has no labels.
        if size != len(stops) or matrix.labels != [str(at) for at in range(size)]:
            assert nearest is not None
            cause = "no row of its own" if nearest.min() >= 0 else "no row"
            raise InputError(f"{source}: has {cause} for {stops.called(int(nearest.argmin()))}")
    if size != len(stops):
        raise InputError(
            f"{source}: has {size} rows, but {stops.source} has {len(stops)} stops with the depot"
        )
    if matrix.labels is not None:
        stops.notes.append(f"{source}: its rows were taken to be in the order of the stops.")
    return matrix.values


def looks_like_solomon(text: str) -> bool:
    fleet = r"^[ \t]*(VEHICLES?\s+NUMBER\s+CAPACITY\s+\d|VEHICLE NUMBER[ \t]+\d+\s+CAPACITY)"
    return re.search(fleet, text.lstrip()[:2000], re.I | re.M) is not None


def looks_like_li_and_lim(text: str) -> bool:
    """Their pickup and delivery instances: three numbers, and then rows of nine."""
    lines = [line.split() for line in text.lstrip()[:2000].split("\n")[:3]]
    return [*map(len, lines)] == [3, 9, 9] and all(map(is_number, lines[0] + lines[1]))


def read_solomon(path: Path, text: str) -> Stops:
    """Reads the format of Solomon (1987), which Gehring and Homberger's instances have too."""
    if (count := text.count("\n")) > 100_000:  # too many to read before refusing them
        LIMIT.check(path, count)
    document, lines = Document(path), list(enumerate(text.split("\n"), start=1))
    fleet = next((at for at, line in lines if re.match(r"\s*VEHICLE", line, re.I)), 1) - 1
    header = next((at for at, line in lines[fleet:] if "DEMAND" in line.upper()), None)
    if header is None:
        raise document.error(f"expected a header over each customer's {_FIELDS}")
    if re.search("PICK|DELIV", lines[header - 1][1], re.I):
        raise document.unsupported("pickups and deliveries are not supported")
    stated = [word for _, line in lines[fleet : header - 1] for word in line.split()]
    limits = document.numbers(fleet + 1, " ".join(filter(is_number, stated)))
    if len(limits) != 2 or not limits[0].is_integer() or min(limits) <= 0:
        raise document.error("expected one number of vehicles, and their capacity", fleet + 1)

    rows: dict[int, list[float]] = {}
    for at, line in lines[header:]:
        if line.strip(" \t\x1a") in ("", "EOF") or line.lstrip().startswith("#"):
            continue
        number, *values = document.numbers(at, line)
        if len(values) != 6 or not number.is_integer():
            raise document.error(f"expected a customer's {_FIELDS}: {line.strip()[:60]!r}", at)
        if rows.setdefault(int(number), values) is not values:
            raise document.error(f"customer {int(number)} is listed twice", at)
    if not rows:
        raise document.error("lists no customers; is the file truncated?")
    LIMIT.check(path, len(rows))
    table = np.array(list(rows.values()))
    return Stops(
        source=str(path),
        ids=list(rows),
        depots=[list(rows).index(0) if 0 in rows else 0],
        coordinates=table[:, :2],
        rounding="dimacs",
        demands=table[:, 2],
        windows=table[:, 3:5],
        service=table[:, 5],
        vehicles=int(limits[0]),
        capacity=limits[1],
    )
