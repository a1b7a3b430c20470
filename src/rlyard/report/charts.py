"""The figures that every family gets."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, FixedLocator, NullLocator, StrMethodFormatter

from rlyard.contract import Metric
from rlyard.report.comparisons import POOLED, UNTRAINED
from rlyard.report.labels import Label, write_labels
from rlyard.report.scoreboard import Scoreboard, agent_of

STYLE: dict[Any, Any] = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "savefig.dpi": 110,
    "text.parse_math": False,  # names come from users
}
CLASSICAL_COLOUR = "#404040"
LINEAR_BELOW = 0.1  # a log axis is linear below this, so that it can show 0
FRONTIER_COLOUR = "#f2cf7a"
MOST_CURVES = 5  # of one agent
# Dashes tell methods apart in grey too.
_DASHES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2)), (0, (2, 3)))


def agent_colours(agents: Sequence[str]) -> dict[str, Any]:
    return {agent: colormaps["tab10"](index % 10) for index, agent in enumerate(agents)}


def learning_curves(
    curves: pd.DataFrame,
    labels: Mapping[str, str],
    colours: Mapping[str, Any],
    pairs: Iterable[Sequence[str]] = (),
) -> Figure:
    """A column for each agent, since their steps and tasks differ, with a panel for each curve
    that it recorded: first those that the family labels. The agents of a pair share a column."""
    shown = {}
    for agents in _linked(list(colours), pairs):
        recorded = list(curves.metric[curves.agent.isin(agents)].unique())
        names = [name for name in labels if name in recorded]
        shown[agents] = [*names, *(name for name in recorded if name not in labels)][:MOST_CURVES]
    rows = max(1, *map(len, shown.values()))
    figure = Figure(figsize=(max(6, 4 * len(shown)), 2.7 * rows))
    grid = figure.subplots(rows, len(shown), squeeze=False)
    for column, (agents, names) in zip(grid.T, shown.items(), strict=True):
        title = textwrap.fill(", ".join(agents), 45)
        column[0].set_title(title if names else f"{title} recorded no curve")
        for axes, name in zip(column, names, strict=False):
            for agent, dashes in zip(agents, cycle(_DASHES)):
                points = curves[(curves.agent == agent) & (curves.metric == name)]
                _draw_curve(axes, points, colours[agent], agent, dashes)
            axes.set(xlabel="Training step", ylabel=textwrap.fill(labels.get(name, name), 30))
            if len(agents) > 1:
                axes.legend(fontsize=8, handlelength=3)
        for axes in column[len(names) :]:
            axes.set_axis_off()
    key = [
        Line2D([], [], color=CLASSICAL_COLOUR, label="Mean over seeds"),
        Patch(color=CLASSICAL_COLOUR, alpha=0.2, linewidth=0, label="Lowest to highest seed"),
    ]
    figure.legend(handles=key, loc="outside lower center", ncols=2)
    return figure


def curves_by_name(curves: pd.DataFrame, colours: Mapping[str, Any]) -> Figure:
    """A panel for each curve, with all the agents that recorded it."""
    names = list(curves.metric.unique())
    figure, panels = _panels(len(names), width=3.6, height=2.6)
    for axes, name in zip(panels, names, strict=False):
        for agent, points in curves[curves.metric == name].groupby("agent", sort=False):
            dashes = _DASHES[list(colours).index(agent) % len(_DASHES)]
            _draw_curve(axes, points, colours[agent], agent, dashes)
        axes.set(title=name, xlabel="Training step")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.legend(fontsize=8, handlelength=3)
    return figure


def scores(board: Scoreboard, shown: Mapping[str, str], colours: Mapping[str, Any]) -> Figure:
    """A panel for each task, in the metric that `shown` gives it, and a line for each method that
    ran it, with its untrained self beside it."""
    shown = {task: name for task, name in shown.items() if task != POOLED}
    ordered = [*board.trained, *board.baselines]
    lines = [[m for m in ordered if m in board.methods_on(*panel)] for panel in shown.items()]
    columns = _columns(len(shown))
    rows = [lines[first : first + columns] for first in range(0, len(lines), columns)] or [[[]]]
    most = [max(1, *map(len, row)) for row in rows]
    figure, panels = _panels(len(shown), width=3.6, height=1 + 0.22 * sum(most) / len(most))
    figure.axes[0].get_gridspec().set_height_ratios([count + 0.5 for count in most])  # type: ignore[union-attr]
    for place, (axes, (task, name)) in enumerate(zip(panels, shown.items(), strict=True)):
        methods = lines[place]
        for method in board.methods_on(task, name):
            trained = method.removesuffix(UNTRAINED)
            if trained in methods:
                _draw_interval(axes, board, task, method, name, methods.index(trained), colours)
        axes.set_title(task)
        axes.set_yticks(range(len(methods)), methods)
        axes.set_ylim(len(methods) - 0.4, -0.6)
        axes.tick_params(labelleft=place % columns == 0 or methods != lines[place - 1])
    for name in dict.fromkeys(shown.values()):
        metric = board.metrics[name]
        label = f"{_axis_label(metric)}; {metric.better} is better"
        alike = [axes for axes, own in zip(panels, shown.values(), strict=True) if own == name]
        for axes in alike[1:] if metric.pooled else ():
            axes.sharex(alike[0])
            axes.autoscale(axis="x")
        for axes in alike:
            _scale(axes, "x", metric, alike, board.lowest(name))
            axes.set_xlabel(textwrap.fill(label, 45) if alike != panels else "")
        if alike == panels:
            figure.supxlabel(label, fontsize=9)
    plain: dict[str, Any] = {"color": "tab:blue", "markersize": 5}
    key = [
        Line2D([], [], marker="o", label="Agent", **plain),
        Line2D([], [], marker="o", markerfacecolor="white", label="Untrained", alpha=0.7, **plain),
        Line2D([], [], marker="s", label="Classical", color=CLASSICAL_COLOUR, markersize=5),
        Line2D([], [], marker="|", linestyle="", label="One seed", **plain),
    ]
    figure.legend(handles=key, loc="outside upper center", ncols=len(key))
    return figure


def quality_against_cost(
    board: Scoreboard, tasks: Mapping[str, str], colours: Mapping[str, Any]
) -> Figure:
    """A panel for each task, in the metric that it is given, with a named point for each method."""
    competing = [*board.trained, *board.baselines]
    entered = {
        task: [method for method in competing if method in board.methods_on(task, metric)]
        for task, metric in tasks.items()
    }
    is_roomy = len(tasks) == 1 or max(map(len, entered.values())) > 8
    width, height = (7, 4.2) if is_roomy else (4, 2.9)
    figure, panels = _panels(len(tasks), width, height, most_columns=2 if is_roomy else 3)
    labels = [
        _draw_costs(axes, board, task, metric, entered[task], colours)
        for axes, (task, metric) in zip(panels, tasks.items(), strict=True)
    ]
    dot: dict[str, Any] = {"linestyle": "", "markersize": 5}
    key = [
        Line2D([], [], marker="o", label="Agent", color="tab:blue", **dot),
        Line2D([], [], marker="s", label="Classical", color=CLASSICAL_COLOUR, **dot),
        Line2D([], [], label="Frontier: the best at each cost", color=FRONTIER_COLOUR, linewidth=3),
    ]
    figure.legend(handles=key, loc="outside upper center", ncols=len(key))
    ConstrainedLayoutEngine().execute(figure)  # names are placed by where the points then lie
    figure.set_layout_engine("none")
    for axes, names in zip(panels, labels, strict=True):
        write_labels(axes, names)
    return figure


def frontier(points: Mapping[str, tuple[float, float]]) -> list[str]:
    """Of methods with a cost and a loss, those that no cheaper one matches, the cheapest first."""
    found: list[str] = []
    for method in sorted(points, key=points.__getitem__):
        if not found or round(points[method][1] - points[found[-1]][1], 10) < 0:
            found.append(method)
    return found


def _draw_costs(
    axes: Axes,
    board: Scoreboard,
    task: str,
    name: str,
    methods: Sequence[str],
    colours: Mapping[str, Any],
) -> list[Label]:
    metric, places = board.metrics[name], {}
    for method in methods:
        colour, is_classical = _colour(method, colours), method in board.baselines
        estimate, low, high = board.interval(task, method, name)
        seconds = board.cpu_seconds(task, method, name) / board.instances(task, method)
        cost = max(1000 * seconds, 1e-5)  # a log axis has no 0
        marker = "s" if is_classical else "o"
        axes.plot([cost, cost], [low, high], color=colour, linewidth=1, alpha=0.5)
        axes.plot(cost, estimate, marker, color=colour, markersize=5, clip_on=False)
        places[method] = (cost, estimate)
    # A GPU's time is another currency, so it buys no place on the frontier.
    on_gpu = [method for method in methods if board.on_gpu(task, method, name)]
    best = frontier(
        {m: (x, board.sign(name) * y) for m, (x, y) in places.items() if m not in on_gpu}
    )

    unit = "CPU milliseconds an instance"
    if on_gpu:
        unit = "Milliseconds an instance: CPU time, or wall time where marked GPU"
    axes.set(xscale="log", xlabel=unit, ylabel=textwrap.fill(_axis_label(metric), 36))
    axes.set_title(
        f"{'The mean over tasks' if task == POOLED else task}; {metric.better} is better"
    )
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.tick_params(which="minor", labelbottom=False)
    # Only powers of ten are labelled, and close costs may lie between two.
    least, most = map(math.log10, axes.get_xlim())
    axes.set_xlim(10.0 ** math.floor(least), 10.0 ** math.ceil(most))
    axes.set_ymargin(0.12)
    _scale(axes, "y", metric, [axes], board.lowest(name))
    if best:
        corners = [*(places[method] for method in best), (axes.get_xlim()[1], places[best[-1]][1])]
        axes.step(*np.transpose(corners), where="post", color=FRONTIER_COLOUR, lw=3, zorder=1)
    return [
        Label(
            f"{method} (GPU)" if method in on_gpu else method,
            places[method],
            {"color": _colour(method, colours), "weight": "bold" if method in best else "normal"},
        )
        for method in dict.fromkeys([*best, *methods])
    ]


def _linked(agents: Sequence[str], pairs: Iterable[Sequence[str]]) -> list[tuple[str, ...]]:
    """Groups the agents that pairs of methods join, at any remove."""
    groups = {agent: {agent} for agent in agents}
    for pair in pairs:
        if all(agent_of(method) in groups for method in pair):
            joined = set().union(*(groups[agent_of(method)] for method in pair))
            groups |= dict.fromkeys(joined, joined)
    return list(dict.fromkeys(tuple(a for a in agents if a in groups[agent]) for agent in agents))


def _columns(panels: int, most: int = 3) -> int:
    return 2 if panels == 4 else max(1, min(most, panels))


def _panels(
    count: int, width: float, height: float, most_columns: int = 3
) -> tuple[Figure, list[Axes]]:
    columns = _columns(count, most_columns)
    rows = max(1, math.ceil(count / columns))
    figure = Figure(figsize=(max(5, width * columns), rows * height))
    grid = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes in grid[count:]:
        axes.set_visible(False)
    return figure, grid[:count]


def _draw_curve(
    axes: Axes, points: pd.DataFrame, colour: Any, label: str = "", dashes: Any = "-"
) -> None:
    # A seed that stopped early stays at its last value.
    seeds = points.pivot_table(index="step", columns="seed", values="value").ffill()
    if len(seeds):
        low, high = seeds.min(axis=1), seeds.max(axis=1)
        axes.fill_between(seeds.index, low, high, color=colour, alpha=0.2, linewidth=0)
        axes.plot(seeds.mean(axis=1), color=colour, label=label, linestyle=dashes)


def _draw_interval(
    axes: Axes,
    board: Scoreboard,
    task: str,
    method: str,
    name: str,
    line: int,
    colours: Mapping[str, Any],
) -> None:
    colour, untrained = _colour(method, colours), method.endswith(UNTRAINED)
    estimate, low, high = board.interval(task, method, name)
    axes.plot([low, high], [line, line], color=colour, alpha=0.4 if untrained else 1)
    face = "white" if untrained else colour
    marker = "s" if method in board.baselines else "o"
    axes.plot(estimate, line, marker, color=colour, mfc=face, markersize=5, clip_on=False)
    if not untrained:
        seeds = list(board.by_seed(task, method, name).values())
        axes.plot(seeds, np.full(len(seeds), line + 0.33), "|", color=colour, markersize=3)


def _colour(method: str, colours: Mapping[str, Any]) -> Any:
    return colours.get(agent_of(method), CLASSICAL_COLOUR)


def _axis_label(metric: Metric) -> str:
    return f"{metric.label}, log scale" if metric.log_scale else metric.label


def _scale(
    axes: Axes, direction: str, metric: Metric, alike: Sequence[Axes], lowest_score: float
) -> None:
    """A log scale spans all that is drawn in the panels `alike`."""
    if not metric.log_scale:
        if direction == "x":  # longer labels would touch
            axes.ticklabel_format(axis="x", scilimits=(-4, 4))
        return
    axis = getattr(axes, f"{direction}axis")
    lines = [line for panel in alike for line in panel.lines]
    shown = [getattr(line, f"get_{direction}data")() for line in lines]
    values = np.concatenate([[0, LINEAR_BELOW], *shown])
    getattr(axes, f"set_{direction}scale")("symlog", linthresh=LINEAR_BELOW, linscale=0.6)
    # With few seeds an interval may reach far below 0, where no score lies.
    lowest = max(values.min(), min(lowest_score, 0))
    getattr(axes, f"set_{direction}lim")(1.5 * lowest - LINEAR_BELOW / 5, 1.5 * values.max())
    decades = range(round(math.log10(LINEAR_BELOW)), math.ceil(math.log10(np.ptp(values))) + 1)
    ticks = [sign * 10.0**power for power in decades for sign in (-1, 1)]
    axis.set_major_locator(FixedLocator(sorted([0, *ticks])))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
