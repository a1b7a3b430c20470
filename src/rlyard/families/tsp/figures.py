"""Example tours, and notes on where the references come from."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from rlyard.contract import Results
from rlyard.families.tsp.problem.cases import TourCase, load_cases
from rlyard.families.tsp.problem.checker import tour_length
from rlyard.families.tsp.problem.drawing import draw_tour
from rlyard.families.tsp.scoring import EXAMPLES

_STATUS_WORDS = {
    "proven": "proven optimal by CP-SAT",
    "best known": "best known, not proven",
    "given": "taken from their folder",
    "none": "unknown, so those instances have a length and no gap",
}


def draw(results: Results) -> None:
    cases = load_cases(results.data.values())
    shown = "the largest generated sets" if "generated" in results.data else "your files"
    results.add_figure(
        "tours",
        _example_tours(results),
        f"The first test instance of {shown}, as each method solves it with the"
        " first seed: dots are cities, and the figure is the gap. A"
        " method with variants shows its last one other than local_search.",
    )
    counts: Counter[str] = Counter(case.status for case in cases)
    parts = [
        f"{counts[status]} {words}" for status, words in _STATUS_WORDS.items() if counts[status]
    ]
    results.add_note(f"Reference lengths: {'; '.join(parts)}.")
    if any("local_search" in variants for variants in results.evaluation.decodings.values()):
        results.add_note(
            "A packaged agent's local_search variant is its greedy tour, improved with"
            f" {results.evaluation.kicks_per_city:g} kicks a city. Its rival at equal effort is"
            " local search alone with more kicks, at about the same CPU time in the cost figure."
        )
    for name, folder in results.data.items():
        if name != "generated":
            results.add_note(_folder_note(name, folder, results))


def _example_tours(results: Results) -> Figure:
    source, folder = next(iter(results.data.items()))
    firsts: dict[str, TourCase] = {}
    for case in load_cases([folder]):
        is_scored = len(case.instance) <= results.evaluation.largest_instance
        if case.instance.has_coordinates and (is_scored or source == "generated"):
            firsts.setdefault(case.task, case)
    if not firsts:
        return Figure(figsize=(1, 1))
    largest = max(len(case.instance) for case in firsts.values())
    examples = {task: case for task, case in firsts.items() if len(case.instance) == largest}

    shown = {}
    for name, folders in results.outputs.items():
        file = folders[0] / EXAMPLES
        saved = json.loads(file.read_text()) if file.exists() else {}
        if variants := [variant for variant in saved if saved[variant].keys() & examples.keys()]:
            variant = ([v for v in variants if v != "local_search"] or variants)[-1]
            shown[f"{name}/{variant}".rstrip("/")] = saved[variant]
    shown = shown or {"every method": {}}

    figure = Figure(figsize=(1.8 * len(shown) + 0.3, 2.15 * len(examples)))
    grid = figure.subplots(len(examples), len(shown), squeeze=False)
    for row, (task, case) in zip(grid, examples.items(), strict=True):
        for axes, (method, tours) in zip(row, shown.items(), strict=True):
            if task not in tours:
                axes.set_title(f"{method}\n{task}: declined", fontsize=9)
                axes.set_axis_off()
                continue
            tour = np.array(tours[task])
            draw_tour(axes, case.instance.data, tour)
            gap = case.gap(tour_length(case.instance, tour))
            axes.set_title(f"{method}\n{task}: {gap:+.2f}%", fontsize=9)
    return figure


def _folder_note(name: str, folder: Path, results: Results) -> str:
    cases = load_cases([folder])
    left_out = (folder / "notes.txt").read_text(encoding="utf-8").splitlines()
    largest = results.evaluation.largest_instance
    if large := [case.instance.name for case in cases if len(case.instance) > largest]:
        left_out.append(f"{', '.join(large)}: above tsp.evaluation.largest_instance ({largest})")
    note = f"The folder {name} gave {len(cases) - len(large)} instances."
    if any(not case.instance.has_coordinates for case in cases):
        note += f" Methods that need coordinates, as the packaged agents do, skip {name}_matrix."
    return f"{note} Left out: {'; '.join(left_out)}." if left_out else note
