"""Scoreboards of made-up scores."""

import numpy as np
import pandas as pd

from rlyard.contract import Metric
from rlyard.report.scoreboard import Scoreboard


def scores(levels, seeds=3, tasks=("NA", "big"), instances=30, noise=1.0, metric="cost"):
    draw = np.random.default_rng(3)
    rows = [
        (task, f"{instance:03}", method, seed, metric, draw.normal(level, noise))
        for method, level in levels.items()
        for seed in range(seeds)
        for task in tasks
        for instance in range(instances)
    ]
    return pd.DataFrame(rows, columns=["task", "instance", "method", "seed", "metric", "value"])


def board_of(
    folder, table, agents, better="lower", pooled=True, validation=None, on_gpu=(), **options
):
    table.to_csv(folder / "scores.csv", index=False)
    runs = table[["task", "method", "seed"]].drop_duplicates()
    runs["device"] = np.where(runs.method.isin(on_gpu), "cuda", "cpu")
    runs.assign(cpu_seconds=1.0 + runs.seed).to_csv(folder / "timings.csv", index=False)
    if validation is not None:
        validation.to_csv(folder / "validation.csv", index=False)
    metric = Metric(label="Cost", better=better, pooled=pooled, compared=True)
    metrics = dict.fromkeys(options.pop("metrics", table.metric.unique()), metric)
    return Scoreboard([folder], metrics, agents, **options)
