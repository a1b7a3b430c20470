"""This family's figures, tables and notes in the report."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from numpy.typing import NDArray

from rlyard.contract import Results
from rlyard.families.bbo.iohanalyzer import write_archive
from rlyard.families.bbo.problem.catalogue import Function, load_functions
from rlyard.families.bbo.problem.runs import (
    FINAL_TARGET,
    TARGETS,
    Record,
    is_an_agents,
    load_choices,
    load_runs,
)

ARCHIVE = "iohanalyzer.zip"
_GREYS = ["#000000", "#808080"]
_DASHES = ["-", "--", ":"]
MARKERS = "osD^vP*X<>phHd"
_HATCHES = ["", *(3 * mark for mark in "/.\\x|-"), *(2 * mark for mark in "o+*/O\\x")]
POINTS = 120  # of a curve

Methods = Mapping[str, Sequence[Record]]
Styles = Mapping[str, Mapping[str, Any]]
Series = dict[str, NDArray[np.float32]]


def draw(results: Results) -> None:
    functions = load_functions(results.data["generated"])
    agents = {
        name: folders for name, folders in results.outputs.items() if is_an_agents(folders[0])
    }
    methods: dict[str, list[Record]] = {}
    for name, folders in results.outputs.items():
        for folder in folders:
            for variant, record in load_runs(folder, functions):
                methods.setdefault(f"{name}/{variant}" if variant else name, []).append(record)
    learned = [method for method in methods if method.partition("/")[0] in agents]
    styles = _styles(learned, [method for method in methods if method not in learned])

    results.add_figure(
        "runtimes",
        runtime_distributions(methods, styles),
        "Runtime distributions (ECDFs): the share of all runs' 51 targets that has been reached.",
    )
    results.add_figure(
        "convergence",
        convergence(methods, styles),
        "Convergence on each function, over its instances and all seeds. A run ends at 1e-8.",
    )
    results.add_figure(
        "choices",
        choices(agents),
        "What the trained agents chose, as means over individuals, test instances and seeds.",
    )
    results.add_table("Final error on each function: mean ± deviation", _errors(functions, methods))
    for note in _notes(functions, methods):
        results.add_note(note)
    write_archive(results.path(ARCHIVE), methods)


def _styles(agents: Sequence[str], baselines: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The agents have the colours of the standard figures. Marks tell all apart in grey too."""
    styles: dict[str, dict[str, Any]] = {}
    for place, name in enumerate(agents):
        styles[name] = {"color": colormaps["tab10"](place % 10), "linewidth": 1.6, "zorder": 3}
    for name, grey, dash in zip(reversed(baselines), cycle(_GREYS), cycle(_DASHES)):
        styles[name] = {"color": grey, "linestyle": dash, "linewidth": 1, "mfc": "white"}
    for place, (style, marker) in enumerate(zip(styles.values(), cycle(MARKERS))):
        # They are staggered, since lines often coincide.
        style.update(marker=marker, markersize=4, markevery=(3 + 7 * place % 17, 20))
    return styles


def _errors(functions: Sequence[Function], methods: Methods) -> list[list[str]]:
    rows = [["Function", *methods]]
    for function in functions:
        rows.append([function.name + (" (unseen)" if function.held_out else "")])
        for records in methods.values():
            errors = np.array([r.run.error for r in records if r.function is function])
            if not len(errors):
                rows[-1].append("declined")
                continue
            unit = errors.max()  # the squares of huge errors would overflow
            deviation = unit * (errors / unit).std(ddof=min(1, len(errors) - 1))
            rows[-1].append(f"{errors.mean():.3g} ± {deviation:.2g}")
    return rows


def _notes(functions: Sequence[Function], methods: Methods) -> Iterator[str]:
    yield (
        "The targets are COCO's 51 errors, from 100 down to 1e-8. Every method met the same"
        f" instances with the same budget. {ARCHIVE}, beside this family's summary, has the runs"
        " for IOHanalyzer."
    )
    if unseen := sorted({function.number for function in functions if function.held_out}):
        names = ", ".join(f"f{number}" for number in unseen)
        yield f"bbob_unseen is the part of bbob that no agent trained on: {names}."
    for function in functions:
        if not function.own:
            continue
        reference, scale = function.own.reference, function.own.settings.scale
        if not function.knows_optimum:
            yield (
                f"The optimum of {function.task} is unknown. Its errors are measured from the best"
                f" value seen in a longer search, {reference * scale:.10g}. An agent that trains"
                " on it measures its rewards from the best value seen so far."
            )
        for method, records in methods.items():
            lowest = min((r.run.errors[-1] for r in records if r.function is function), default=0)
            if lowest < -FINAL_TARGET:
                yield (
                    f"On {function.task}, {method} found {(reference + lowest) * scale:.10g}, which"
                    " is lower than errors are measured from. Such a run reaches every target:"
                    " compare best_value instead, or state that value as the optimum."
                )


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


def choices(agents: Mapping[str, Sequence[Path]]) -> Figure:
    """A panel for each of an agent's choices, and one for its parameters, if it logs them."""
    panels = []
    for agent, folders in agents.items():
        task, groups = _mean_over_seeds(folders)
        time = groups.pop("time", {}).get("progress")
        panels += [(f"{agent} on {task}", kind, time, series) for kind, series in groups.items()]

    if not panels:
        figure = Figure(figsize=(11, 0.6))
        figure.text(0.5, 0.5, "No agent here logs its choices.", ha="center", va="center")
        return figure

    rows = math.ceil(len(panels) / 2)
    figure = Figure(figsize=(11, 2.7 * rows))
    for place, (title, kind, time, series) in enumerate(panels, start=1):
        axes = figure.add_subplot(rows, 2, place)
        assert time is not None
        # A decision holds until the next, and the last one to the end.
        edges, held = [*time, 1], [[*values, values[-1]] for values in series.values()]
        if kind == "parameter":
            for name, values, marker in zip(series, held, cycle(MARKERS)):
                [line] = axes.step(edges, values, where="post", label=name)
                line.set(marker=marker, markersize=4, markevery=max(1, len(edges) // 8))
        else:
            colours = colormaps["tab20"](range(len(series)))
            bands = axes.stackplot(edges, *held, labels=list(series), colors=colours, step="post")
            for band, hatch in zip(bands, cycle(_HATCHES)):
                band.set(hatch=hatch, edgecolor="#303030", linewidth=0.4)
        label = "Mean value" if kind == "parameter" else f"Share of each {kind}"
        axes.set(title=title, ylabel=label, xlim=(0, 1), ylim=(0, 1))
        axes.legend(
            loc="center left",
            bbox_to_anchor=(1, 0.5),
            fontsize=7,
            handleheight=1.4,
            reverse=kind != "parameter",
        )
    figure.supxlabel("Share of the budget used", fontsize=9)
    return figure


def _mean_over_seeds(folders: Sequence[Path]) -> tuple[str, dict[str, Series]]:
    """A seed that solved everything early has fewer decisions, and sets the length."""
    seeds, task = [load_choices(folder) for folder in folders], ""
    groups: dict[str, Series] = defaultdict(dict)
    for key in sorted(set.intersection(*map(set, seeds))):
        task, kind, name = key.split("/")
        length = min(len(seed[key]) for seed in seeds)
        groups[kind][name] = np.mean([seed[key][:length] for seed in seeds], axis=0)
    return task, dict(groups)
