"""Draws a schedule: a row for each unit, and under them the units in use in each cycle."""

import heapq
from itertools import cycle

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator

from rlyard.families.hls.problem.design import Design
from rlyard.families.hls.problem.graph import Ints
from rlyard.files.output import printable

MOST_LABELLED = 150  # operations
MOST_OUTLINED = 2000
MOST_IN_LEGEND, LONGEST_IN_LEGEND = 10, 16  # classes, beyond which the colours repeat; and letters
DASHES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)))  # tell the classes apart in grey


def draw_gantt(
    figure: Figure | SubFigure, design: Design, starts: Ints, title: str, span: int = 0
) -> None:
    loads = design.loads(starts)
    units, span = loads.max(1), max(span, loads.shape[1])
    tops = np.concatenate([[0], units.cumsum()])
    rows = tops[design.kind] + _bind(design, starts)
    colours = colormaps["tab10"](np.arange(len(units)) % 10)
    names = [printable(name) for name in design.classes]
    chart, use = figure.subplots(2, sharex=True, height_ratios=[3, 1])

    ends, top, bottom = starts + design.busy, rows + 0.06, rows + 0.94
    corners = np.array([[starts, top], [ends, top], [ends, bottom], [starts, bottom]])
    chart.add_collection(
        PolyCollection(
            list(corners.transpose(2, 0, 1)),
            facecolors=0.45 + 0.55 * colours[design.kind],
            edgecolors="white",
            linewidths=0.8 * (len(design) <= MOST_OUTLINED),
        )
    )
    if len(design) <= MOST_LABELLED:
        letters = 13 * figure.bbox.width / figure.dpi / span  # that fit in one cycle
        for key, start, busy, row in zip(design.graph.ids, starts, design.busy, rows, strict=True):
            if len(text := printable(str(key))) <= letters * busy:
                place = (start + busy / 2, row + 0.5)
                chart.text(*place, text, ha="center", va="center", size=7, parse_math=False)
    counted = [f"{name} ({count})" for name, count in zip(names, units, strict=True)]
    chart.set_yticks((tops[:-1] + tops[1:]) / 2, counted, parse_math=False)
    chart.hlines(tops[1:-1], 0, span, color="#808080", linewidth=0.5)
    chart.set_title(printable(title), parse_math=False, size=10)
    chart.set(xlim=(0, span), ylim=(tops[-1], 0))
    chart.grid(False)

    for load, colour, dashes in zip(loads, colours, cycle(DASHES)):
        changes = np.flatnonzero(np.diff(load, prepend=-1))
        edges = [*changes, len(load)]
        use.stairs(load[changes], edges, color=colour, lw=1.4, linestyle=dashes, baseline=None)
    if len(names) <= MOST_IN_LEGEND:
        legend = use.legend(
            use.patches,
            [name[:LONGEST_IN_LEGEND] for name in names],
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=min(len(names), 5),
            fontsize=7,
            frameon=False,
            borderaxespad=0,
        )
        for entry in legend.get_texts():
            entry.set_parse_math(False)
    use.set(xlabel="Cycle", ylabel="Units in use", ylim=(0, units.max() * 1.15))
    for axis in (use.xaxis, use.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True))


def _bind(design: Design, starts: Ints) -> Ints:
    """Gives each operation the first unit of its class that is free."""
    bound = np.zeros(len(design), dtype=np.int64)
    for k in range(len(design.classes)):
        members = np.flatnonzero(design.kind == k)
        free: list[int] = []
        held: list[tuple[int, int]] = []
        for i in members[np.argsort(starts[members], kind="stable")].tolist():
            while held and held[0][0] <= starts[i]:
                heapq.heappush(free, heapq.heappop(held)[1])
            bound[i] = unit = heapq.heappop(free) if free else len(held)
            heapq.heappush(held, (starts[i] + design.busy[i], unit))
    return bound
