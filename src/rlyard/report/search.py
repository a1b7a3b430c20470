"""Ranks the cells of a grid of settings, and draws them as a heat map."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rlyard.contract import InputError
from rlyard.files.output import save_figure
from rlyard.report.charts import STYLE
from rlyard.report.tables import read_csv, write_csv

RANKING, HEAT_MAP = "ranking.csv", "heat_map.png"


def write_ranking(
    cells: Mapping[tuple[str, ...], Sequence[Path]],
    settings: Sequence[str],
    curve: str,
    better: str,
    out: Path,
) -> None:
    """`cells` has the training folder of each seed, by the values of the settings."""
    rows = []
    for values, folders in cells.items():
        runs = [_points(folder, curve) for folder in folders]
        ends = [run[-1] for run in runs]
        area = np.mean([run.mean() for run in runs])
        rows.append([*values, np.mean(ends), min(ends), max(ends), area])
    scores = ["final", "lowest_seed", "highest_seed", "mean_over_training"]
    table = pd.DataFrame(rows, columns=[*settings, *scores])
    # Many cells may end at the optimum. Then the one that got there soonest is best.
    _write(
        table,
        settings,
        {scores[0]: "At the end", scores[-1]: "Mean over training"},
        curve,
        better,
        out,
    )


def write_baseline_ranking(
    cells: Mapping[tuple[str, ...], Sequence[float]],
    settings: Sequence[str],
    metric: str,
    better: str,
    out: Path,
) -> str:
    """`cells` has each seed's score, by the values of the settings. Returns the best values."""
    rows = [[*values, np.mean(seeds), min(seeds), max(seeds)] for values, seeds in cells.items()]
    table = pd.DataFrame(rows, columns=[*settings, "final", "lowest_seed", "highest_seed"])
    best = _write(table, settings, {"final": ""}, metric, better, out)
    return ", ".join(f"{name}: {best[name]}" for name in settings)


def _write(
    table: pd.DataFrame,
    settings: Sequence[str],
    titles: Mapping[str, str],
    curve: str,
    better: str,
    out: Path,
) -> pd.Series:
    """Ranks by the columns in `titles`, and returns the best row."""
    ranked = table.sort_values(list(titles), ascending=better == "lower", kind="stable")
    write_csv(out / RANKING, ranked.assign(rank=range(1, len(ranked) + 1))[["rank", *table]])
    with matplotlib.rc_context(STYLE):
        figure = _heat_maps(table, ranked, settings[:2], titles, better)
        hidden = f"\nWith the best {' and '.join(settings[2:])}" if settings[2:] else ""
        figure.suptitle(f"{curve} on validation; {better} is better{hidden}", fontsize=10)
        save_figure(figure, out / HEAT_MAP, metadata={"Software": None})
    return ranked.iloc[0]


def _points(folder: Path, curve: str) -> np.typing.NDArray[np.float64]:
    table = read_csv(folder / "curve.csv", {"metric": str})
    if curve not in set(table.metric):
        recorded = ", ".join(table.metric.unique()) or "nothing"
        raise InputError(f"params.yaml: search.curve: the agent records {recorded}, not {curve}")
    return table.value[table.metric == curve].to_numpy()


def _heat_maps(
    table: pd.DataFrame,
    ranked: pd.DataFrame,
    axes_of: Sequence[str],
    titles: Mapping[str, str],
    better: str,
) -> Figure:
    """With more than two settings, each square shows the best over the others."""
    down, across = [*axes_of, " "][:2]
    table, ranked = (part.assign(**{" ": ""}) for part in (table, ranked))
    rows, columns = list(table[down].unique()), list(table[across].unique())
    squares = ranked.drop_duplicates([down, across])
    best = rows.index(squares[down].iloc[0]) * len(columns) + columns.index(squares[across].iloc[0])
    width = len(titles) * (1.4 + 0.65 * max(4, len(columns)))
    figure = Figure(figsize=(max(5, width), 1.3 + 0.45 * len(rows)))
    panels = figure.subplots(1, len(titles), squeeze=False)[0]
    for axes, (score, title) in zip(panels, titles.items(), strict=True):
        grid = squares.pivot(index=down, columns=across, values=score).loc[rows, columns].to_numpy()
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
    return figure
