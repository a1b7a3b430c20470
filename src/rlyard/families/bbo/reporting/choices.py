"""What the agents chose as their budget went by."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from numpy.typing import NDArray

from rlyard.families.bbo.records import load_choices

Series = dict[str, NDArray[np.float32]]
MARKERS = "osD^vP*X<>phHd"
_HATCHES = [
    "",
    "///",
    "...",
    "\\\\\\",
    "xxx",
    "|||",
    "oo",
    "---",
    "++",
    "**",
    "//",
    "OO",
    "\\\\",
    "xx",
]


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
