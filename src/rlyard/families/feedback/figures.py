"""How soon each method finds the secret."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from rlyard.contract import Results


def draw(results: Results) -> None:
    files = [folder / "scores.csv" for folders in results.outputs.values() for folder in folders]
    scores = pd.concat([table for table in map(pd.read_csv, files) if len(table)])
    scores = scores[~scores.method.str.endswith("/untrained")]
    teachers, methods = scores.groupby("task", sort=False), list(scores.method.unique())
    figure = Figure(figsize=(1.5 + 3.2 * len(teachers), 3))
    panels = figure.subplots(1, len(teachers), sharex=True, sharey=True, squeeze=False)[0]
    lines = {}
    for axes, (teacher, games) in zip(panels, teachers, strict=True):
        for method, counts in games.groupby("method", sort=False).value:
            lines[method] = axes.ecdf(counts, color=f"C{methods.index(method)}")
        axes.set(title=teacher, xlabel="Attempts", xscale="log", xticks=[1, 2, 4, 10, 20, 50])
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    panels[0].set_ylabel("Share of secrets found")
    figure.legend(lines.values(), lines, loc="outside right center")
    results.add_figure("attempts", figure, "The share of games that are won by each attempt.")
    results.add_note(
        "The original learner starts afresh in each game and has nothing to train, so it is listed"
        " among the classical methods."
    )
