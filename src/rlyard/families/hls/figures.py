"""This family's figure and notes in the report."""

import json
import math
from collections import Counter

import numpy as np
from matplotlib.figure import Figure

from rlyard.contract import Results
from rlyard.families.hls.problem.cases import EXAMPLE, example_case, load_cases
from rlyard.families.hls.problem.design import Timed
from rlyard.families.hls.problem.gantt import draw_gantt
from rlyard.families.hls.settings import LARGEST_SMALL_GRAPH

MOST_PANELS, PANELS_A_ROW = 6, 3


def draw(results: Results) -> None:
    cases = list(load_cases(results.data.values()))
    totals, proven = Counter(c.task for c in cases), Counter(c.task for c in cases if c.proven)
    goals = {c.task: "units" if isinstance(c.problem, Timed) else "latency" for c in cases}
    counts = [f"{task} ({goals[task]}), {proven[task]} of {n}" for task, n in totals.items()]
    results.add_note(
        "A task with a deadline is scored by its units, and one with fixed units by its latency."
        f" The references that are proven optimal: {'; '.join(counts)}. The others are the best"
        " known, so an excess can be negative. The tables of units and latency have the lower"
        " bound."
    )

    timed = [case for case in cases if isinstance(case.problem, Timed)]
    large = sorted({case.task for case in timed if len(case.starts) > LARGEST_SMALL_GRAPH})
    if large:
        results.add_note(
            f"The agent move and force-directed scheduling skip {', '.join(large)}, where some"
            f" graph has more than {LARGEST_SMALL_GRAPH} operations."
        )

    case = example_case(cases)
    design = case.problem.design
    schedules = {"optimum" if case.proven else "best known": case.starts}
    for name, folders in results.outputs.items():
        file = folders[0] / EXAMPLE
        saved = json.loads(file.read_text()) if file.exists() else {}
        variant = next((variant for variant, tasks in saved.items() if case.task in tasks), None)
        if variant is None:
            continue
        starts = np.array(saved[variant][case.task])
        # A schedule may idle for so long that it would squeeze the others to nothing.
        if starts.max() <= design.serial_latency:
            schedules[f"{name}/{variant}".rstrip("/")] = starts
    shown = list(schedules.items())[:MOST_PANELS]
    span = max(design.latency(starts) for _, starts in shown)
    columns, rows = min(len(shown), PANELS_A_ROW), math.ceil(len(shown) / PANELS_A_ROW)
    figure = Figure(figsize=(4.2 * columns, 4.2 * rows))
    panels = figure.subfigures(rows, columns, squeeze=False).ravel()[: len(shown)]
    for panel, (name, starts) in zip(panels, shown, strict=True):
        title = f"{name}: {design.units(starts).sum()} units, {design.latency(starts)} cycles"
        draw_gantt(panel, design, starts, title, span)
    results.add_figure(
        "gantt",
        figure,
        f"Schedules of the test case {case.name}, with a row for each unit: the reference, and then"
        " the first methods in params.yaml that take it.",
    )
