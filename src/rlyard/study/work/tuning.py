"""Searches a grid of a baseline's settings, on validation instances."""

import logging
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from rlyard.contract import suggestion
from rlyard.study.params.blocks import FamilyParams, param_error
from rlyard.study.work.jobs import ScoringJob, StageJob
from rlyard.study.work.methods import score_baseline, validating


def tune_baseline(block: FamilyParams, name: str, out: Path) -> None:
    from rlyard.report.search import write_baseline_ranking

    search, metrics = block.outline.search, block.family.description.metrics
    assert search
    grid, scores = search.grid_of(name), {}
    task, _, metric = (grid.by or next(iter(metrics))).rpartition("/")
    with validating(block, name) as job_for:
        for labels in StageJob(name=name, out=out).progress(grid.cells()):
            module, settings = block.cell("baselines", name, labels)
            is_fixed = getattr(module, "DETERMINISTIC", False)
            jobs = [job_for(seed) for seed in search.seeds[: 1 if is_fixed else None]]
            for job in jobs:
                score_baseline(block, module, settings, job)
            scores[labels] = [_mean(block, job, task, metric) for job in jobs]
    shown = f"{metric} on {task}" if task else metric
    best = write_baseline_ranking(scores, list(grid.values), shown, metrics[metric].better, out)
    logging.getLogger("rlyard").info(f"the best values are {best}")


def _mean(block: FamilyParams, job: ScoringJob, task: str, metric: str) -> float:
    """Each task has equal weight."""
    by_task = defaultdict(list)
    for scored, _, _, _, name, value in job.scores:
        if name == metric:
            by_task[scored].append(value)
    if not by_task or (task and task not in by_task):
        cause = f"{job.name} has no {metric} on {task or 'any task'}; {suggestion(task, by_task)}"
        raise param_error(f"{block.family.name}.search.grids.{job.name}.by", cause)
    return fmean(fmean(values) for scored, values in by_task.items() if task in ("", scored))
