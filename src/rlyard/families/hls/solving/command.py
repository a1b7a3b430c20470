"""`rlyard solve hls`: reads the files, schedules, and writes each output that was asked for."""

import csv
import io
import json
import re
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np

from rlyard.contract import InputError
from rlyard.families.hls.problem.design import Design
from rlyard.families.hls.problem.library import normal
from rlyard.families.hls.solving.schedule import Schedule, load_problem, schedule_problem
from rlyard.files.output import check_picture_name, check_writable, printable, show

COLUMNS = ["operation", "label", "class", "start", "end"]


def solve_file(
    file: Path,
    *,
    factor: str | None,
    deadline: int | None,
    units: str | None,
    library: Path | None,
    method: str | None,
    weights: Path | None,
    seconds: float | None,
    seed: int,
    as_json: bool,
    out: Path | None,
    plot: Path | None,
) -> None:
    # A long search must not be lost to a mistyped path, nor an input to a careless one.
    check_picture_name(plot)
    check_writable(out, [file, library, weights])
    check_writable(plot, [file, library, weights, out])
    if sum(goal is not None for goal in (factor, deadline, units)) != 1:
        raise InputError("give just one of --latency-factor, --deadline and --units")
    counts = None if units is None else _counts(units)
    problem = load_problem(file, library, factor, deadline, counts)
    design, result = problem.design, schedule_problem(problem, method, weights, seconds, seed)

    if note := _doubt_about_labels(design):
        print(f"rlyard: {file}: {printable(note)}", file=sys.stderr)
    show(_as_json(design, result) if as_json else _as_table(design, result))
    if out:
        writer = {".json": _as_json, ".txt": _as_table}.get(out.suffix.lower(), _as_csv)
        out.write_text(writer(design, result).rstrip("\n") + "\n", encoding="utf-8")
    if plot:
        _save_gantt(plot, design, result)


def _doubt_about_labels(design: Design) -> str | None:
    """The class for other labels takes anything, even what was meant for another."""
    graph, listed, others = design.graph, design.library.by_label(), design.library.catch_all
    if list(graph.ids) == list(graph.labels) and design.classes == [others]:
        return f"no operation has a label, so all are in the class {others}"
    special = {label for label, name in listed.items() if name != others} | {"*", "/"}
    doubtful = [
        repr(label)
        for label in sorted(set(graph.labels))
        if normal(label) not in listed and special & set(re.findall(r"[a-z]+|[*/]", normal(label)))
    ]
    if doubtful:
        return f"no class lists {', '.join(doubtful[:5])}, so the class {others} runs them"
    return None


def _counts(text: str) -> dict[str, int]:
    counts = {}
    for part in re.split(r",|(?<=\d)\s+(?=[^=,]+=)", text.strip(" ,")):
        if not (match := re.fullmatch(r"\s*([^=]+?)\s*=\s*([0-9]{1,18})\s*", part)):
            raise InputError(
                f"--units: expected class=count, as in mul=2,alu=1; got {part.strip()!r}"
            )
        if match[1] in counts:
            raise InputError(f"--units: {match[1]} is given twice")
        counts[match[1]] = int(match[2])
    return counts


def _rows(design: Design, result: Schedule) -> list[list[str]]:
    graph = design.graph
    places = {key: place for place, key in enumerate(graph.ids)}
    return [
        [
            str(key),
            graph.labels[i],
            design.classes[design.kind[i]],
            str(start),
            str(start + design.delay[i]),
        ]
        for key, start in result.start.items()
        for i in [places[key]]
    ]


def _as_json(design: Design, result: Schedule) -> str:
    return json.dumps(asdict(result) | {"seconds": round(result.seconds, 4)})


def _as_csv(design: Design, result: Schedule) -> str:
    text = io.StringIO()
    rows = ([_as_text_cell(cell) for cell in row] for row in _rows(design, result))
    csv.writer(text, lineterminator="\n").writerows([COLUMNS, *rows])
    return text.getvalue()


def _as_text_cell(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = re.match(r"\s*[=+\-@]|[\t\r]", cell) and not re.fullmatch(r"-[0-9.]+", cell)
    return ("'" + cell if is_formula else cell).replace("\r", "\n")


def _as_table(design: Design, result: Schedule) -> str:
    rows = [COLUMNS, *([printable(cell) for cell in row] for row in _rows(design, result))]
    widths = [min(40, max(map(len, column))) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    measure = (
        "latency" if result.deadline is None else "area" if (design.areas != 1).any() else "units"
    )
    verdict = (
        "Provably optimal."
        if result.optimal
        else f"Not proven optimal: the lower bound on the {measure} is {result.lower_bound}."
    )
    summary = f"{_title(design, result)} ({result.method}, {result.seconds:.2f} s)"
    return "\n".join([*lines, "", printable(summary), verdict])


def _title(design: Design, result: Schedule) -> str:
    units = ", ".join(f"{name}={count}" for name, count in result.units.items() if count)
    area = f", area {result.area}" if (design.areas != 1).any() else ""
    deadline = "" if result.deadline is None else f", deadline {result.deadline}"
    return (
        f"{Path(design.graph.name).stem}: units {units}{area}; latency {result.latency}{deadline}"
    )


def _save_gantt(path: Path, design: Design, result: Schedule) -> None:
    from matplotlib.figure import Figure

    from rlyard.families.hls.gantt import draw_gantt

    width = min(16, max(8, 0.45 * result.latency))
    height = min(12, 2.8 + 0.3 * sum(result.units.values()))
    figure = Figure(figsize=(width, height), layout="constrained")
    starts = np.array([result.start[key] for key in design.graph.ids])
    draw_gantt(figure, design, starts, _title(design, result))
    figure.savefig(path, dpi=130)
