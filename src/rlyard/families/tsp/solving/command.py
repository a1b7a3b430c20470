"""`rlyard solve tsp`: reads the file, solves, and writes each output that was asked for."""

import json
import sys
import textwrap
from pathlib import Path

import numpy as np

from rlyard.families.tsp.files.tsplib import Problem
from rlyard.families.tsp.problem.instance import Tour
from rlyard.families.tsp.solving.problems import load_problem
from rlyard.families.tsp.solving.solve import TspSolution, solve_problem
from rlyard.files.output import check_picture_name, check_writable, printable, show


def solve_file(
    file: Path,
    *,
    method: str | None,
    weights: Path | None,
    seconds: float | None,
    seed: int,
    layout: str | None,
    as_json: bool,
    out: Path | None,
    plot: Path | None,
) -> None:
    # A long search must not be lost to a mistyped path, nor an input to a careless one.
    check_picture_name(plot)
    check_writable(out, [file, weights])
    check_writable(plot, [file, weights, out])
    problem = load_problem(file, layout)
    solution = solve_problem(problem, method, weights, seconds, seed)

    for note in solution.notes:
        print(f"rlyard: {note}", file=sys.stderr)
    show(_as_json(solution) if as_json else _as_text(problem, solution))
    if out:
        out.write_text(_as_tour_file(problem, solution), encoding="utf-8")
    if plot:
        from rlyard.families.tsp.solving.picture import save_picture

        labels = [printable(str(name)) for name in problem.ids]
        save_picture(
            plot, problem, _positions(problem, solution), _title(problem, solution), labels
        )


def _as_json(solution: TspSolution) -> str:
    fields = {"tour": solution.tour, "length": solution.length, "method": solution.method}
    return json.dumps(fields | {"seconds": round(solution.seconds, 4)})


def _as_text(problem: Problem, solution: TspSolution) -> str:
    if isinstance(solution.tour[0], str):
        tour = "\n".join(printable(str(name)) for name in solution.tour)
    else:
        tour = textwrap.fill(" ".join(map(str, solution.tour)), 100)
    return f"{_title(problem, solution)} ({solution.method}, {solution.seconds:.2f} s)\n{tour}"


def _as_tour_file(problem: Problem, solution: TspSolution) -> str:
    """TSPLIB has no names, so named cities are numbered by their order in the file."""
    has_names = isinstance(solution.tour[0], str)
    cities = _positions(problem, solution) + 1 if has_names else solution.tour
    lines = [
        f"NAME : {printable(problem.instance.name)}.tour",
        f"COMMENT : Length {solution.length}, by rlyard's {solution.method}",
        "TYPE : TOUR",
        f"DIMENSION : {len(cities)}",
        "TOUR_SECTION",
        *map(str, cities),
        "-1",
        "EOF",
    ]
    return "\n".join(lines) + "\n"


def _title(problem: Problem, solution: TspSolution) -> str:
    instance, size = problem.instance, len(solution.tour)
    length = solution.length if isinstance(solution.length, int) else f"{solution.length:.8g}"
    unit = " km" if instance.is_geographic else ""
    cities = "1 city" if size == 1 else f"{size} cities"
    return f"{printable(instance.name)}: {cities}, length {length}{unit}"


def _positions(problem: Problem, solution: TspSolution) -> Tour:
    position: dict[object, int] = {name: index for index, name in enumerate(problem.ids)}
    return np.array([position[name] for name in solution.tour])
