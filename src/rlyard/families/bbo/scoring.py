"""Runs a method on the test split. Every method meets the same instances and budget here."""

import time
from collections import defaultdict
from collections.abc import Callable
from itertools import groupby
from statistics import fmean

from rlyard.contract import Scoring
from rlyard.families.bbo.problems.batch import MOST_EPISODES, Problem, batches
from rlyard.families.bbo.problems.catalogue import load_functions
from rlyard.families.bbo.records import save_runs
from rlyard.families.bbo.running import Start, run_batch, seeded
from rlyard.families.bbo.targets import Run

HIGHEST_VALUE = 1e100  # stands for a run that saw no finite value


def score_baseline(start: Start, job: Scoring) -> None:
    score(lambda task: start, job)


def score(
    start_on: Callable[[str], Start],
    job: Scoring,
    *,
    untrained: bool = False,
    batch_size: int = MOST_EPISODES,
    most_runs: int | None = None,
) -> None:
    """Each task has its own random stream, so that adding one changes no other's scores."""
    everything: list[Run] = []
    repeats = min(job.evaluation.runs, most_runs or job.evaluation.runs)
    for task, functions in groupby(load_functions(job.data["generated"]), lambda f: f.task):
        problems = [
            Problem(function, instance)
            for function in functions
            for instance in function.instances
            for _ in range(repeats)
        ]
        generator, runs, seconds = seeded(job.device, job.seed, task), [], []
        for batch in job.progress(list(batches(problems, job.device, batch_size)), task):
            started = time.process_time()
            runs += run_batch(start_on(task), batch, generator)
            share = (time.process_time() - started) / len(batch.problems) / repeats
            seconds += [share] * len(batch.problems)
        _record(job, problems, runs, seconds, untrained)
        everything += runs
    if not untrained:
        save_runs(job.out, job.seed, everything)


def _record(
    job: Scoring, problems: list[Problem], runs: list[Run], seconds: list[float], untrained: bool
) -> None:
    """An instance's score is the mean over its repeated runs, and so is its cost."""
    repeats: dict[str, dict[str, list[dict[str, float]]]] = defaultdict(lambda: defaultdict(list))
    spent: dict[str, float] = defaultdict(float)
    for (function, instance), run, cost in zip(problems, runs, seconds, strict=True):
        metrics = {"targets_reached": run.targets_reached, "log_error": run.log_error}
        if own := function.own:
            value = (own.reference + float(run.errors[-1])) * own.settings.scale
            metrics["best_value"] = min(value, HIGHEST_VALUE)
        for task in function.tasks:
            repeats[task][f"{function.name}_i{instance}"].append(metrics)
            spent[task] += cost
    for task, instances in repeats.items():
        scores = {
            instance: {metric: fmean(run[metric] for run in alike) for metric in alike[0]}
            for instance, alike in instances.items()
        }
        job.record(task, scores, cpu_seconds=spent[task], untrained=untrained)
