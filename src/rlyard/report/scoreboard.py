"""A family's tidy score tables, as estimates and paired comparisons."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rlyard.contract import InputError, Metric, suggestion
from rlyard.report.comparisons import POOLED, UNTRAINED, Comparison, ScoreTables
from rlyard.report.statistics import Estimate, Interval, Scores, mean_of
from rlyard.report.tables import read_csv

VALIDATION = "validation.csv"


class Scoreboard:
    def __init__(
        self,
        folders: Iterable[Path],
        metrics: Mapping[str, Metric],
        agents: Sequence[str],
        further_pairs: Iterable[Sequence[str]] = (),
        controls: Mapping[str, Sequence[str]] = {},
        noisy: Collection[str] = (),
        runs: Mapping[str, int] = {},
        further: Sequence[Path] = (),
        bought_seeds: Callable[[str, str], Collection[int]] = lambda task, method: (),
    ) -> None:
        """`further_pairs` are compared beside the usual ones. `controls` has, by agent or method,
        the baselines that are the same search with nothing learned. ScoreTables explains `noisy`.
        `runs` has each agent's number of seeds. `bought_seeds` gives, for a task and a method,
        those that were run later, and whose scores are in `further`.
        """
        folders = list(folders)
        scores = read_tables(folders, "scores.csv")
        # The seeds that did not decline a task are the luckier ones, and so would flatter it.
        later = read_tables(further, "scores.csv")
        self.partly_declined = _partly_declined(scores, later, runs, bought_seeds)
        is_partial = pd.MultiIndex.from_frame(scores[["method", "task"]]).isin(self.partly_declined)
        self._tables = ScoreTables(scores[~is_partial], noisy=noisy)
        if unknown := set(self._tables.metrics) - set(metrics):
            raise InputError(f"the family does not list the metrics {sorted(unknown)}")
        self.metrics, self.methods, self._controls = metrics, self._tables.methods, controls
        self._agents = agents
        self.main_metric = next(name for name in metrics if name in self._tables.metrics)
        self.baselines = [name for name in self.methods if agent_of(name) not in agents]
        self.trained = [
            name
            for name in self.methods
            if name not in self.baselines and not name.endswith(UNTRAINED)
        ]
        self.further_pairs = [p for pair in further_pairs for p in self._by_variant(*pair)]
        for name in (*controls, *(name for names in controls.values() for name in names)):
            self._variants(name)
        timings = read_tables(folders, "timings.csv")
        by_seed = timings.groupby(["task", "method", "seed"]).cpu_seconds.sum()
        self._seconds = by_seed.groupby(["task", "method"]).mean().to_dict()
        self._devices = timings.reindex(columns=["task", "method", "device"]).dropna()
        validation = read_tables([f for f in folders if (f / VALIDATION).exists()], VALIDATION)
        self._validation = validation.groupby(["metric", "task", "method"]).value.mean().to_dict()
        self._intervals: dict[tuple[str, str, str], Interval] = {}

    def tasks(self, metric: str | None = None) -> list[str]:
        """Those with values of the metric, led by the pooled task if there is one."""
        metric = metric or self.main_metric
        tasks = [task for task in self._tables.tasks if self.methods_on(task, metric)]
        return [POOLED, *tasks] if len(self.pooled_tasks[metric]) > 1 else tasks

    def judged_by(self) -> dict[str, str]:
        """The metric of each task's verdict. Where tasks have no common scale anyway, one that
        lacks the main metric takes the next that is compared."""
        found = dict.fromkeys(self.tasks(), self.main_metric)
        for name in self.compared_metrics if not self.metrics[self.main_metric].pooled else ():
            found |= {task: name for task in self.tasks(name) if task not in found}
        return {POOLED: self.main_metric} if POOLED in self.tasks() else found

    def methods_on(self, task: str, metric: str | None = None) -> list[str]:
        if task == POOLED:
            return self.methods
        metric = metric or self.main_metric
        return [method for method in self.methods if (task, method, metric) in self._tables.cells]

    def interval(self, task: str, method: str, metric: str | None = None) -> Interval:
        key = (task, method, metric := metric or self.main_metric)
        if key not in self._intervals:
            tables = self._tables.of(self.parts(task, metric), method, metric)
            self._intervals[key] = mean_of(tables).interval
        return self._intervals[key]

    def by_seed(self, task: str, method: str, metric: str | None = None) -> dict[int, float]:
        metric = metric or self.main_metric
        cells = [self._tables.cells[part, method, metric] for part in self.parts(task, metric)]
        means = np.mean([cell.to_numpy().mean(1) for cell in cells], 0)
        return dict(zip(map(int, cells[0].index), means.tolist(), strict=True))

    def lowest(self, metric: str) -> float:
        """The lowest single score."""
        cells = self._tables.cells
        return min(float(cells[key].to_numpy().min()) for key in cells if key[2] == metric)

    def cpu_seconds(self, task: str, method: str, metric: str | None = None) -> float:
        """What one run spends on all the task's instances."""
        parts = self.parts(task, metric or self.main_metric)
        return float(sum(self._seconds[part, method] for part in parts))

    def on_gpu(self, task: str, method: str, metric: str | None = None) -> bool:
        """Whether a GPU worked in any run, whose cost is then wall time and not CPU time."""
        runs = self._devices[self._devices.method == method]
        parts = self.parts(task, metric or self.main_metric)
        return bool((runs.device[runs.task.isin(parts)] != "cpu").any())

    def instances(self, task: str, method: str) -> int:
        """The most that any one metric has, since all were timed. Each setting of one counts."""
        solves = self._tables.solves
        return sum(
            max(count for key, count in solves.items() if key[:2] == (part, method))
            for part in self.parts(task, self.main_metric)
        )

    def best(self, task: str, methods: Iterable[str], metric: str | None = None) -> str | None:
        """The best test score among those of `methods` that ran the task."""
        entered = [method for method in methods if method in self.methods_on(task, metric)]
        sign = self.sign(metric or self.main_metric)
        return min(
            entered, key=lambda m: sign * self.interval(task, m, metric).estimate, default=None
        )

    def best_agent(
        self, task: str, metric: str, among: Sequence[str] | None = None
    ) -> tuple[str | None, bool]:
        """Also says whether test scores had to choose it, which flatters it."""
        entered = [name for name in among or self.trained if name in self.methods_on(task, metric)]
        if len(entered) < 2:
            return next(iter(entered), None), False
        for name in (metric, *self.compared_metrics):
            tasks = sorted({t for m, t, _ in self._validation if m == name})
            tasks = [t for t in tasks if all((name, t, e) in self._validation for e in entered)]
            if tasks:
                table = pd.DataFrame(
                    {
                        t: [self.sign(name) * self._validation[name, t, e] for e in entered]
                        for t in tasks
                    },
                    entered,
                )
                if task in tasks:
                    return table[task].idxmin(), False
                return (table if self.metrics[name].pooled else table.rank()).mean(
                    axis=1
                ).idxmin(), False
        return self.best(task, entered, metric), True

    def controls(self, method: str) -> list[str]:
        """What learning has to beat in order to have helped."""
        named = self._controls.get(method, self._controls.get(agent_of(method), ()))
        return [method + UNTRAINED, *(v for name in named for v in self._variants(name))]

    def table(self, task: str, method: str, metric: str) -> pd.DataFrame:
        """Seeds by instances."""
        return self._tables.cells[task, method, metric]

    def lack(self, pair: Sequence[str], sides: Sequence[Sequence[Scores]], found: Estimate) -> str:
        return self._tables.lack(pair, sides, found, self.baselines)

    def comparison(self, task: str, method: str, rival: str, metric: str) -> Comparison | None:
        return self.comparisons.get((task, metric, method, rival))

    @cached_property
    def comparisons(self) -> dict[tuple[str, ...], Comparison]:
        """Each trained method against its untrained self and each baseline, and the further pairs.
        The correction for their number covers all of one method's comparisons."""
        usual = [(m, r) for m in self.trained for r in [m + UNTRAINED, *self.baselines]]
        pairs = dict.fromkeys([*usual, *self.further_pairs])
        better = {name: self.metrics[name].better for name in self.compared_metrics}
        return {
            row[:4]: row
            for method in dict.fromkeys(method for method, _ in pairs)
            for row in self._tables.compare(
                (pair for pair in pairs if pair[0] == method),
                better,
                self.baselines,
                self.pooled_tasks,
            )
        }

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
    def compared_metrics(self) -> list[str]:
        listed = (
            n for n, metric in self.metrics.items() if metric.compared or n == self.main_metric
        )
        return [name for name in listed if name in self._tables.metrics]

    @cached_property
    def pooled_tasks(self) -> dict[str, list[str]]:
        return {
            name: self._tables.common_tasks(name) if metric.pooled else []
            for name, metric in self.metrics.items()
        }

    def sign(self, metric: str) -> int:
        return 1 if self.metrics[metric].better == "lower" else -1

    def parts(self, task: str, metric: str) -> list[str]:
        return self.pooled_tasks[metric] if task == POOLED else [task]

    def declined(self, method: str) -> bool:
        """Whether it has no score, though it is of an agent that ran."""
        agent = agent_of(method)
        is_idle = agent in self._agents and agent not in map(agent_of, self.methods)
        is_untrained = method.removesuffix(UNTRAINED) in self.trained
        is_partial = any(method == name for name, _ in self.partly_declined)
        return method not in self.methods and (is_idle or is_untrained or is_partial)

    def _variants(self, name: str) -> list[str]:
        """The method of that name, or all the variants of that agent or baseline."""
        scored = [m for m in self.methods if agent_of(m) == agent_of(name)]
        found = [m for m in scored if m == name]
        found = found or [m for m in scored if agent_of(m) == name and not m.endswith(UNTRAINED)]
        if scored and not found and not self.declined(name):
            raise InputError(f"params.yaml: no method is {name}; {suggestion(name, scored)}")
        return found

    def _by_variant(self, method: str, rival: str) -> list[tuple[str, str]]:
        """Two agents are compared variant by variant, where they have any alike."""
        pairs = [(a, b) for a in self._variants(method) for b in self._variants(rival) if a != b]
        return [(a, b) for a, b in pairs if a.partition("/")[2] == b.partition("/")[2]] or pairs


def agent_of(method: str) -> str:
    return method.split("/")[0]


def _partly_declined(
    first: pd.DataFrame,
    later: pd.DataFrame,
    runs: Mapping[str, int],
    bought_seeds: Callable[[str, str], Collection[int]],
) -> list[tuple[str, str]]:
    """The agents' methods and tasks that lack a seed's scores. An untrained self goes with them."""
    pair, case = ["method", "task"], ["method", "task", "instance"]
    later = later.merge(first[case].drop_duplicates(), on=case)  # further instances do not count
    scored_later = later.groupby(pair).seed.agg(set).to_dict()
    counts = first.groupby(pair, sort=False).seed.nunique().to_dict()
    lacking = {
        (method, task)
        for (method, task), count in counts.items()
        if agent_of(method) in runs
        and (
            count < runs[agent_of(method)]
            or set(bought_seeds(task, method)) - scored_later.get((method, task), set())
        )
    }
    return [
        (m, task) for m, task in counts if {(m, task), (m.removesuffix(UNTRAINED), task)} & lacking
    ]


def read_tables(folders: Sequence[Path], name: str) -> pd.DataFrame:
    texts = dict.fromkeys(["task", "instance", "method", "metric"], str)  # as NA or 007 may be
    tables = [read_csv(folder / name, texts) for folder in folders]
    empty = pd.DataFrame(columns=[*texts, "seed", "value", "cpu_seconds"])
    return pd.concat([table for table in tables if len(table)] or [empty], ignore_index=True)
