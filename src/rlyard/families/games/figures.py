"""The results of the matches, which cover the unsolved games too."""

from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure

from rlyard.contract import Results

TEXTS = dict.fromkeys(["task", "instance", "method"], str)  # a name may look like NA or 007
RIVALS = {"against_random": "Against random play", "against_search": "Against search"}
HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\", "||||", "oo")  # tell the methods apart in grey


def draw(results: Results) -> None:
    files = [folder / "scores.csv" for folders in results.outputs.values() for folder in folders]
    scores = pd.concat(pd.read_csv(file, dtype=TEXTS, keep_default_na=False) for file in files)
    scores = scores[~scores.method.str.endswith("/untrained")]
    methods, tasks = list(scores.method.unique()), list(scores.task.unique())
    figure = Figure(figsize=(10, max(3, 1 + 0.15 * len(methods) * len(tasks))))
    for axes, (metric, title) in zip(
        figure.subplots(1, 2, sharey=True), RIVALS.items(), strict=True
    ):
        means = scores[scores.metric == metric].pivot_table("value", "task", "method")
        means = means.reindex(index=tasks, columns=methods)
        means.plot.barh(
            ax=axes, width=0.8, legend=False, title=title, ylabel="", edgecolor="black", lw=0.5
        )
        for bars, hatch in zip(axes.containers, cycle(HATCHES)):
            for bar in bars:
                bar.set_hatch(hatch)
        axes.set(xlim=(-1, 1), ylim=(len(means) - 0.5, -0.5), xlabel="Win 1, draw 0, loss -1")
        axes.axvline(0, color="black", linewidth=0.8)
    figure.legend(axes.containers, methods, loc="outside right center")
    results.add_figure(
        "matches",
        figure,
        f"Mean results over games on either side. The opponent's search looks"
        f" {results.evaluation.search_depth} moves ahead. No bar is a mean of 0, or no entry.",
    )
