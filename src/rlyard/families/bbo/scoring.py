"""Runs a method on the test split. Every method meets the same instances and budget here."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from statistics import fmean

import numpy as np

from rlyard.contract import InvalidAnswer, Scoring
from rlyard.families.bbo.problem.batch import batches
from rlyard.families.bbo.problem.catalogue import Case, load_functions
from rlyard.families.bbo.problem.checker import Checker, Solving, stream
from rlyard.families.bbo.problem.protocol import Solver
from rlyard.families.bbo.problem.runs import Run, is_an_agents, save_choices, save_runs
from rlyard.families.bbo.search.batched import BatchedSolver, CompiledSolver, run_batch, seeded
from rlyard.scoring import Stopwatch

HIGHEST_VALUE = 1e100  # stands for a run that saw no finite value
Outcome = tuple[Case, Run, float]  # with the run's CPU seconds


def score(solver: Solver, job: Scoring, *, variant: str, untrained: bool) -> None:
    """Each task has its own random streams, so that adding one changes no other's scores."""
    batched = solver if isinstance(solver, BatchedSolver) else None
    repeats = job.evaluation.runs
    if batched and batched.most_runs:
        repeats = min(repeats, batched.most_runs)
    runs: list[Run | None] = []
    for task, functions in groupby(load_functions(job.data["generated"]), lambda f: f.task):
        cases = [
            Case(function, instance)
            for function in functions
            for instance in function.instances
            for _ in range(repeats)
        ]
        outcomes = list(
            _in_batches(batched, task, cases, job)
            if batched
            else _one_by_one(solver, task, cases, repeats, job)
        )
        _record(job, outcomes, variant, untrained)
        runs += [run for _, run, _ in outcomes] or [None] * len(cases)
    if not any(runs):
        with job.solving("every task"):
            raise InvalidAnswer("returned None, and no search, for each problem")

    if not untrained:
        save_runs(job.out, job.seed, variant, runs)
        choices = solver.choices() if isinstance(solver, BatchedSolver | CompiledSolver) else {}
        if choices and not variant:
            save_choices(job.out, choices)
    elif not is_an_agents(job.out):  # every agent leaves this file, though it may log nothing
        save_choices(job.out, {})


def _one_by_one(
    solver: Solver, task: str, cases: list[Case], repeats: int, job: Scoring
) -> Iterator[Outcome]:
    """Yields nothing if the solver declines the task."""
    is_declined = False
    for place, case in enumerate(job.progress(cases, task)):
        solving = partial(job.solving, f"{task} {case.name}")
        make_run: Callable[[np.random.Generator, Solving], Run | None] = (
            partial(solver.run, case)
            if isinstance(solver, CompiledSolver)
            else partial(Checker(case).run, solver)
        )
        generator = np.random.default_rng(stream(job.seed, f"{case.name} {place % repeats}"))
        with Stopwatch() as watch:
            run = make_run(generator, solving)
        if place and is_declined != (run is None):
            with solving():
                raise InvalidAnswer("declined some runs of this task, and not others")
        is_declined = run is None
        if run:
            yield case, run, watch.seconds


def _in_batches(
    solver: BatchedSolver, task: str, cases: list[Case], job: Scoring
) -> Iterator[Outcome]:
    generator = seeded(job.device, job.seed, task)
    for batch in job.progress(list(batches(cases, job.device, solver.batch_size)), task):
        ends = dict.fromkeys([batch.problems[0].name, batch.problems[-1].name])
        solving = partial(job.solving, f"{task} {' to '.join(ends)}")
        with Stopwatch() as watch:
            runs = run_batch(solver.start_on(task), batch, generator, solving)
        for case, run in zip(batch.problems, runs, strict=True):
            yield case, run, watch.seconds / len(runs)


def _record(job: Scoring, outcomes: list[Outcome], variant: str, untrained: bool) -> None:
    """An instance's score is the mean over its repeated runs, and so is its cost."""
    repeats: dict[str, dict[str, list[dict[str, float]]]] = defaultdict(lambda: defaultdict(list))
    spent: dict[str, list[float]] = defaultdict(list)
    for case, run, seconds in outcomes:
        metrics = {"targets_reached": run.targets_reached, "log_error": run.log_error}
        if own := case.function.own:
            value = (own.reference + float(run.errors[-1])) * own.settings.scale
            metrics["best_value"] = min(value, HIGHEST_VALUE)
        for task in case.function.tasks:
            repeats[task][case.name].append(metrics)
            spent[task].append(seconds)
    for task, instances in repeats.items():
        scores = {
            instance: {metric: fmean(run[metric] for run in alike) for metric in alike[0]}
            for instance, alike in instances.items()
        }
        seconds = fmean(spent[task]) * len(instances)
        job.record(task, scores, cpu_seconds=seconds, variant=variant, untrained=untrained)
