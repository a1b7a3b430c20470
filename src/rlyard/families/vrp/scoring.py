"""Times any solver on the test sets, and has the checker score its routes."""

import json
from collections.abc import Iterable
from contextlib import suppress
from statistics import fmean

from rlyard.contract import InputError, InvalidAnswer, MethodError, Scoring
from rlyard.families.vrp.problem.cases import Case, load_cases
from rlyard.families.vrp.problem.checker import as_routes, feasible_cost
from rlyard.families.vrp.problem.instance import Routes
from rlyard.families.vrp.problem.view import Declined, Problem, Solver, cost
from rlyard.scoring import Stopwatch

EXAMPLES = "routes.json"  # by variant, the routes of each task's first instance, for the figures


def score(solver: Solver, job: Scoring, *, variant: str = "", untrained: bool = False) -> None:
    examples: dict[str, Routes] = {}
    for task, cases in _by_task(load_cases(job.data.values())).items():
        stopwatch, scores, answers = Stopwatch(), {}, []
        label = " ".join(filter(None, [variant, "untrained" * untrained, task]))
        try:
            for case in job.progress(cases, label):
                routes, distance = _solve(solver, case, job, stopwatch)
                metrics = {"gap": case.gap(distance), "distance": distance, "routes": len(routes)}
                scores[case.instance.name] = metrics
                answers.append(routes)
        except Declined:
            continue
        job.record(
            task, scores, cpu_seconds=stopwatch.seconds, variant=variant, untrained=untrained
        )
        examples[task] = answers[0]
    if not untrained:
        path = job.out / EXAMPLES
        saved = json.loads(path.read_text()) if path.exists() else {}
        saved.setdefault(variant, examples)  # a baseline's seeds share a folder; the first counts
        path.write_text(json.dumps(saved) + "\n")


def mean_gap(solver: Solver, cases: Iterable[Case], method: str) -> float:
    """For validation, where a solver's own exceptions go straight to the training loop."""
    means = []
    for task, alike in _by_task(cases).items():
        gaps = []
        try:
            for case in alike:
                problem = Problem(case.instance)
                gaps.append(case.gap(cost(problem, solver(problem))))
        except Declined:
            continue
        except InvalidAnswer as error:
            place = f"{task} {case.instance.name}"
            raise MethodError(f"{method} failed in validation on {place}: it {error}") from None
        means.append(fmean(gaps))
    if not means:
        raise InputError(f"params.yaml: vrp.data.train: {method} declines all of these instances")
    return fmean(means)


def _by_task(cases: Iterable[Case]) -> dict[str, list[Case]]:
    tasks: dict[str, list[Case]] = {}
    for case in cases:
        tasks.setdefault(case.task, []).append(case)
    return tasks


def _solve(solver: Solver, case: Case, job: Scoring, stopwatch: Stopwatch) -> tuple[Routes, float]:
    problem = Problem(case.instance)
    with job.solving(f"{case.task} {problem.name}"), suppress(Declined):
        with stopwatch:
            answer = solver(problem)
        routes = as_routes(answer, case.instance)
        return routes, round(feasible_cost(case.instance, routes), 9)
    raise Declined  # outside `solving`, which would report it as a fault
