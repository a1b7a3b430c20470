"""A solution as text, JSON, a TSPLIB tour and a table."""

import json
import textwrap

import numpy as np

from rlyard.families.tsp.files.tsplib import NamedInstance
from rlyard.families.tsp.problem.checker import edge_lengths
from rlyard.families.tsp.problem.instance import Tour
from rlyard.families.tsp.solving.solve import TspSolution
from rlyard.files.output import printable

COLUMNS = ("position", "stop", "leg", "total")


def as_json(solution: TspSolution) -> str:
    fields = {"tour": solution.tour, "length": solution.length, "method": solution.method}
    marks = {name: True for name in ("open", "interrupted") if getattr(solution, name)}
    return json.dumps(fields | {"seconds": round(solution.seconds, 4)} | marks)


def as_text(problem: NamedInstance, solution: TspSolution) -> str:
    if isinstance(solution.tour[0], str):
        tour = "\n".join(printable(str(name)) for name in solution.tour)
    else:
        tour = textwrap.fill(" ".join(map(str, solution.tour)), 100)
    return f"{title(problem, solution)} ({solution.method}, {solution.seconds:.2f} s)\n{tour}"


def as_tour_file(problem: NamedInstance, solution: TspSolution) -> str:
    """TSPLIB has no names, so named cities are numbered by their order in the file."""
    has_names = isinstance(solution.tour[0], str)
    cities = rows_of(problem, solution) + 1 if has_names else solution.tour
    way_back = " without the way back" * solution.open
    lines = [
        f"NAME : {printable(problem.instance.name)}.tour",
        f"COMMENT : Length {solution.length}{way_back}, by rlyard's {solution.method}",
        "TYPE : TOUR",
        f"DIMENSION : {len(cities)}",
        "TOUR_SECTION",
        *map(str, cities),
        "-1",
        "EOF",
    ]
    return "\n".join(lines) + "\n"


def as_table(problem: NamedInstance, solution: TspSolution) -> list[list[str]]:
    """A row for each visit, the return too, with the user's own columns after ours."""
    rows = rows_of(problem, solution)
    visits = rows if solution.open or len(rows) == 1 else np.append(rows, rows[0])
    legs = np.append(0.0, edge_lengths(problem.instance, visits[:-1], visits[1:]))
    headings = [f"{name} (file)" if name.lower() in COLUMNS else name for name in problem.headings]
    table = [[*COLUMNS, *headings]]
    for position, (row, leg, total) in enumerate(zip(visits, legs, legs.cumsum(), strict=True)):
        own = problem.cells[row] if problem.cells else []
        ours = [str(position), str(problem.ids[row]), f"{leg:.12g}", f"{total:.12g}"]
        table.append([*ours, *own, *[""] * (len(headings) - len(own))])
    return table


def title(problem: NamedInstance, solution: TspSolution) -> str:
    instance, size = problem.instance, len(solution.tour)
    length = solution.length if isinstance(solution.length, int) else f"{solution.length:.8g}"
    unit = " km" if instance.is_geographic else ""
    cities = "1 city" if size == 1 else f"{size} cities"
    return f"{printable(instance.name)}: {cities}, {'open, ' * solution.open}length {length}{unit}"


def rows_of(problem: NamedInstance, solution: TspSolution) -> Tour:
    row: dict[object, int] = {name: index for index, name in enumerate(problem.ids)}
    return np.array([row[name] for name in solution.tour])
