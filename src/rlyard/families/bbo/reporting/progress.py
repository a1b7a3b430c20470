"""How the methods close in over their budget: convergence curves and runtime distributions."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from rlyard.families.bbo.records import Record
from rlyard.families.bbo.targets import TARGETS

Methods = Mapping[str, Sequence[Record]]
Styles = Mapping[str, Mapping[str, Any]]
POINTS = 120


def convergence(methods: Methods, styles: Styles) -> Figure:
    """A panel for each function. The last point is at the full budget."""
    functions = {r.function.name: r.function for r in _all_records(methods)}
    figure, grid = _panels(len(functions), columns=5, width=2.3, height=1.8)
    for axes, (name, function) in zip(grid, functions.items(), strict=True):
        steps = np.linspace(1, function.budget, POINTS).round().astype(np.int64)
        for method, records in methods.items():
            errors = [r.run.errors_after(steps) for r in records if r.function.name == name]
            if errors:
                axes.plot(steps, np.log10(errors).mean(0), label=method, **styles[method])
        axes.set(title=f"{name} (unseen)" if function.held_out else name, xlim=(0, function.budget))
        # The first few evaluations are far off, and would squeeze the rest.
        axes.set_ylim(top=max(np.asarray(line.get_ydata())[1] for line in axes.lines) + 0.1)
        axes.xaxis.set_major_locator(MaxNLocator(2))
    return _labelled(figure, "Evaluations", "Mean log10 of the best error")


def runtime_distributions(methods: Methods, styles: Styles) -> Figure:
    """A panel for each task."""
    budgets = {t: r.function.budget for r in _all_records(methods) for t in r.function.tasks}
    figure, grid = _panels(len(budgets), columns=3, width=3.6, height=3.0)
    for axes, (task, budget) in zip(grid, budgets.items(), strict=True):
        steps = (
            np.geomspace(min(100, max(1, budget // 100)), budget, POINTS).round().astype(np.int64)
        )
        for method, records in methods.items():
            errors = np.array(
                [r.run.errors_after(steps) for r in records if task in r.function.tasks]
            )
            if len(errors):
                reached = (errors[..., None] <= TARGETS).mean((0, 2))
                axes.plot(steps, reached, label=method, **styles[method])
        axes.set(title=task, xscale="log", ylim=(0, None))
        axes.margins(x=0)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.tick_params(which="minor", labelbottom=False)
    return _labelled(figure, "Evaluations", "Share of targets reached")


def _all_records(methods: Methods) -> list[Record]:
    """A method that declined no task comes first, and so sets the order of the panels."""
    widest = sorted(methods.values(), key=lambda rs: -len({r.function.name for r in rs}))
    return [record for records in widest for record in records]


def _panels(count: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(max(8, width * columns), height * rows + 1))
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _labelled(figure: Figure, across: str, up: str) -> Figure:
    figure.supxlabel(across, fontsize=9)
    figure.supylabel(up, fontsize=9)
    lines = {str(line.get_label()): line for axes in figure.axes for line in axes.lines}
    figure.legend(
        list(lines.values()), list(lines), loc="outside upper center", ncols=5, handlelength=3
    )
    return figure
