"""The results of the matches, which cover the unsolved games too."""

import pandas as pd
from matplotlib.figure import Figure

from rlyard.contract import Results

RIVALS = {"against_random": "Against random play", "against_search": "Against search"}


def draw(results: Results) -> None:
    files = [folder / "scores.csv" for folders in results.outputs.values() for folder in folders]
    scores = pd.concat(pd.read_csv(file, dtype={"instance": str}) for file in files)
    scores = scores[~scores.method.str.endswith("/untrained")]
    figure = Figure(figsize=(10, 3.8))
    for axes, (metric, title) in zip(
        figure.subplots(1, 2, sharey=True), RIVALS.items(), strict=True
    ):
        means = scores[scores.metric == metric].pivot_table("value", "task", "method", sort=False)
        means.plot.barh(ax=axes, width=0.8, legend=False, title=title, ylabel="")
        axes.set(xlim=(-1, 1), ylim=(len(means) - 0.5, -0.5), xlabel="Win 1, draw 0, loss -1")
        axes.axvline(0, color="black", linewidth=0.8)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    results.add_figure(
        "matches",
        figure,
        f"Mean results over games on either side. The opponent's search looks"
        f" {results.evaluation.search_depth} moves ahead. No bar is a mean of 0, or no entry.",
    )
