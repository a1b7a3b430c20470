"""A family's tidy score tables, as estimates and paired comparisons."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from rlyard.contract import Metric
from rlyard.report.statistics import Interval, Scores, difference_interval, mean_interval

POOLED = "all"  # the task that stands for the mean over those that every method ran
UNTRAINED = "/untrained"
FEWEST_SCORES = 3  # with fewer, a bootstrap interval says nothing
NOISE = 1e-9  # a difference of rounding is a tie, however steady it is


class Comparison(NamedTuple):
    task: str
    method: str
    rival: str
    metric: str
    difference: Interval
    outcome: Literal["better", "worse", "undecided"]


class Scoreboard:
    def __init__(
        self, folders: Iterable[Path], metrics: Mapping[str, Metric], agents: Sequence[str]
    ) -> None:
        folders = list(folders)
        scores, timings = read_tables(folders, "scores.csv"), read_tables(folders, "timings.csv")
        if unknown := set(scores.metric) - set(metrics):
            raise ValueError(f"the family does not list the metrics {sorted(unknown)}")
        self.metrics = metrics
        self.main_metric = next(name for name in metrics if name in set(scores.metric))
        self.methods: list[str] = list(scores.method.unique())
        self.baselines = [name for name in self.methods if name.split("/")[0] not in agents]
        self.trained = [
            name
            for name in self.methods
            if name not in self.baselines and not name.endswith(UNTRAINED)
        ]
        self._cells = {
            key: cell.pivot(index="seed", columns="instance", values="value")
            for key, cell in scores.groupby(["task", "method", "metric"], sort=False)
        }
        self._tasks: list[str] = list(scores.task.unique())
        self._seconds = timings.groupby(["task", "method", "seed"]).cpu_seconds.sum()
        self._intervals: dict[tuple[str, str, str], Interval] = {}
        self._comparisons: dict[tuple[str, str, str, str], Comparison] = {}

    def tasks(self, metric: str | None = None) -> list[str]:
        """Those with values of the metric, led by the pooled task if there is one."""
        metric = metric or self.main_metric
        tasks = [task for task in self._tasks if self.methods_on(task, metric)]
        return [POOLED, *tasks] if len(self.pooled_tasks[metric]) > 1 else tasks

    def judged_by(self) -> dict[str, str]:
        """The metric of each task's verdict. Where tasks have no common scale anyway, one that
        lacks the main metric takes the next that is compared."""
        found = dict.fromkeys(self.tasks(), self.main_metric)
        for name, metric in self.metrics.items():
            if metric.compared and not self.metrics[self.main_metric].pooled:
                found |= {task: name for task in self.tasks(name) if task not in found}
        return {POOLED: self.main_metric} if POOLED in self.tasks() else found

    def methods_on(self, task: str, metric: str | None = None) -> list[str]:
        if task == POOLED:
            return self.methods
        metric = metric or self.main_metric
        return [method for method in self.methods if (task, method, metric) in self._cells]

    def interval(self, task: str, method: str, metric: str | None = None) -> Interval:
        key = (task, method, metric or self.main_metric)
        if key not in self._intervals:
            self._intervals[key] = mean_interval(self._scores(*key))
        return self._intervals[key]

    def by_seed(self, task: str, method: str, metric: str | None = None) -> dict[int, float]:
        cells = self._cells_of(task, method, metric or self.main_metric)
        return pd.concat([cell.mean(axis=1) for cell in cells], axis=1).mean(axis=1).to_dict()

    def cpu_seconds(self, task: str, method: str, metric: str | None = None) -> float:
        """What one run spends on all the task's instances."""
        parts = self._parts(task, metric or self.main_metric)
        return float(sum(self._seconds[part, method].mean() for part in parts))

    def instances(self, task: str, method: str) -> int:
        """The most that any one metric has, since all of them were timed."""
        return sum(
            max(cell.shape[1] for key, cell in self._cells.items() if key[:2] == (part, method))
            for part in self._parts(task, self.main_metric)
        )

    def best(self, task: str, methods: Iterable[str], metric: str | None = None) -> str | None:
        """The best estimate among those of `methods` that ran the task."""
        entered = [method for method in methods if method in self.methods_on(task, metric)]
        sign = self._sign(metric or self.main_metric)
        return min(
            entered, key=lambda m: sign * self.interval(task, m, metric).estimate, default=None
        )

    def compare(self, task: str, method: str, rival: str, metric: str | None = None) -> Comparison:
        metric = metric or self.main_metric
        key = (task, method, rival, metric)
        if key not in self._comparisons:
            ours, theirs = (self._cells_of(task, name, metric) for name in (method, rival))
            if any(not a.columns.equals(b.columns) for a, b in zip(ours, theirs, strict=True)):
                raise ValueError(f"{method} and {rival} met different instances of {task}")
            difference = difference_interval(
                *(self._scores(task, name, metric) for name in (method, rival))
            )
            sign = self._sign(metric)
            low, high = sorted([sign * difference.ci_low, sign * difference.ci_high])
            if sum(cell.size for cell in ours) < FEWEST_SCORES:
                low = high = 0
            self._comparisons[key] = Comparison(
                *key,
                difference,
                "better" if high < -NOISE else "worse" if low > NOISE else "undecided",
            )
        return self._comparisons[key]

    def comparisons(self, task: str, method: str, metric: str | None = None) -> list[Comparison]:
        """A trained method against its untrained self and each baseline."""
        rivals, entered = [method + UNTRAINED, *self.baselines], set(self.methods_on(task, metric))
        return [self.compare(task, method, r, metric) for r in rivals if {method, r} <= entered]

    def all_comparisons(self) -> list[Comparison]:
        return [
            comparison
            for name, metric in self.metrics.items()
            if metric.compared or name == self.main_metric
            for task in self.tasks(name)
            for method in self.trained
            for comparison in self.comparisons(task, method, name)
        ]

    def summary(self) -> list[dict[str, Any]]:
        return [
            {
                "task": task,
                "method": method,
                "metric": metric,
                **self.interval(task, method, metric)._asdict(),
                "runs": len(self.by_seed(task, method, metric)),
                "cpu_seconds": self.cpu_seconds(task, method, metric),
            }
            for metric in self.metrics
            for task in self.tasks(metric)
            for method in self.methods_on(task, metric)
        ]

    @cached_property
    def pooled_tasks(self) -> dict[str, list[str]]:
        return {
            name: [
                task
                for task in self._tasks
                if metric.pooled and self.methods_on(task, name) == self.methods
            ]
            for name, metric in self.metrics.items()
        }

    def _sign(self, metric: str) -> int:
        return 1 if self.metrics[metric].better == "lower" else -1

    def _parts(self, task: str, metric: str) -> list[str]:
        return self.pooled_tasks[metric] if task == POOLED else [task]

    def _cells_of(self, task: str, method: str, metric: str) -> list[pd.DataFrame]:
        return [self._cells[part, method, metric] for part in self._parts(task, metric)]

    def _scores(self, task: str, method: str, metric: str) -> list[Scores]:
        scores = [cell.to_numpy() for cell in self._cells_of(task, method, metric)]
        if any(np.isnan(values).any() for values in scores):
            raise ValueError(f"{method} has no {metric} for some seed and instance of {task}")
        return scores


def read_tables(folders: list[Path], name: str) -> pd.DataFrame:
    names = dict.fromkeys(
        ["task", "instance", "method"], str
    )  # an instance may be called NA or 007
    tables = [pd.read_csv(folder / name, dtype=names, keep_default_na=False) for folder in folders]
    return pd.concat([table for table in tables if len(table)], ignore_index=True)
