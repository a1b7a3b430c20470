"""Ranks the cells of a grid of settings, and draws them as a heat map."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rlyard.contract import InputError
from rlyard.report.charts import STYLE
from rlyard.report.tables import write_csv

RANKING, HEAT_MAP = "ranking.csv", "heat_map.png"


def write_ranking(
    cells: Mapping[tuple[str, str], Sequence[Path]],
    settings: tuple[str, str],
    curve: str,
    better: str,
    out: Path,
) -> None:
    """`cells` has the training folder of each seed, by the values of the two settings."""
    rows = []
    for values, folders in cells.items():
        runs = [_points(folder, curve) for folder in folders]
        ends = [run[-1] for run in runs]
        area = np.mean([run.mean() for run in runs])
        rows.append([*values, np.mean(ends), min(ends), max(ends), area])
    scores = ["final", "lowest_seed", "highest_seed", "mean_over_training"]
    table = pd.DataFrame(rows, columns=[*settings, *scores])
    # Many cells may end at the optimum. Then the one that got there soonest is best.
    ranked = table.sort_values([scores[0], scores[-1]], ascending=better == "lower", kind="stable")
    write_csv(out / RANKING, ranked.assign(rank=range(1, len(ranked) + 1))[["rank", *table]])
    with matplotlib.rc_context(STYLE):
        figure = _heat_maps(table, ranked.index[0], curve, better)
        figure.savefig(out / HEAT_MAP, metadata={"Software": None})


def _points(folder: Path, curve: str) -> np.typing.NDArray[np.float64]:
    table = pd.read_csv(folder / "curve.csv", dtype={"metric": str})
    if curve not in set(table.metric):
        recorded = ", ".join(table.metric.unique()) or "nothing"
        raise InputError(f"params.yaml: search.curve: the agent records {recorded}, not {curve}")
    return table.value[table.metric == curve].to_numpy()


def _heat_maps(table: pd.DataFrame, best: int, curve: str, better: str) -> Figure:
    down, across = table.columns[:2]
    rows, columns = table[down].unique(), table[across].unique()
    figure = Figure(figsize=(2 * (1.4 + 0.65 * max(4, len(columns))), 1.3 + 0.45 * len(rows)))
    titles = {"final": "At the end", "mean_over_training": "Mean over training"}
    for axes, (score, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        grid = table[score].to_numpy().reshape(len(rows), len(columns))
        image = axes.imshow(grid, cmap="Blues" if better == "higher" else "Blues_r", aspect="auto")
        for place, ((row, column), value) in enumerate(np.ndenumerate(grid)):
            is_dark = sum(image.cmap(image.norm(value))[:3]) < 1.6
            text = f"{value:.3g}" + (" ★" if place == best else "")
            colour = "white" if is_dark else "black"
            axes.text(column, row, text, ha="center", va="center", color=colour)
        axes.set_xticks(range(len(columns)), columns)
        axes.set_yticks(range(len(rows)), rows)
        axes.set(xlabel=across, ylabel=down, title=title)
        axes.grid(False)
    figure.suptitle(f"{curve} on validation; {better} is better", fontsize=10)
    return figure
