"""How soon each method finds the secret."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from rlyard.contract import Results

TEXTS = dict.fromkeys(["task", "method"], str)  # a name may look like NA or 007
# These tell the methods apart in grey.
DASHES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2)), (0, (2, 3)))


def draw(results: Results) -> None:
    files = [folder / "scores.csv" for folders in results.outputs.values() for folder in folders]
    tables = (pd.read_csv(file, dtype=TEXTS, keep_default_na=False) for file in files)
    scores = pd.concat([table for table in tables if len(table)])
    scores = scores[~scores.method.str.endswith("/untrained")]
    teachers, methods = scores.groupby("task", sort=False), list(scores.method.unique())
    figure = Figure(figsize=(1.5 + 3.2 * len(teachers), 3))
    panels = figure.subplots(1, len(teachers), sharex=True, sharey=True, squeeze=False)[0]
    lines = {}
    for axes, (teacher, games) in zip(panels, teachers, strict=True):
        for method, counts in games.groupby("method", sort=False).value:
            place = methods.index(method)
            dashes = DASHES[place % len(DASHES)]
            lines[method] = axes.ecdf(counts, color=f"C{place}", linestyle=dashes)
        axes.set(title=teacher, xlabel="Attempts", xscale="log", xticks=[1, 2, 4, 10, 20, 50])
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    panels[0].set_ylabel("Share of secrets found")
    figure.legend(lines.values(), lines, loc="outside right center", handlelength=3.5)
    results.add_figure("attempts", figure, "The share of games that are won by each attempt.")
    results.add_note(
        "The method original starts afresh in each game and has nothing to train, so it is listed"
        " among the classical methods."
    )
