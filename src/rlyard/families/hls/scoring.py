"""Times any solver on the test split, and has the checker judge each of its schedules."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from statistics import fmean

from rlyard.contract import InputError, InvalidAnswer, MethodError, Scoring
from rlyard.families.hls.problem.cases import (
    EXAMPLE,
    Case,
    example_case,
    judge,
    load_cases,
    objective,
)
from rlyard.families.hls.problem.checker import Verdict
from rlyard.families.hls.problem.graph import Ints
from rlyard.families.hls.problem.view import Declined, Problem, Solver, checked
from rlyard.scoring import Stopwatch


def score(solver: Solver, job: Scoring, *, variant: str = "", untrained: bool = False) -> None:
    """A task counts only if the solver declines none of it, so that all meet the same cases."""
    everything = list(load_cases(job.data.values()))
    example, drawn = example_case(everything), None
    for task, cases in tasks_of(everything).items():
        stopwatch, label = Stopwatch(), f"{variant} {task}".strip()
        try:
            # Loading compiled code is no part of a method's cost.
            _solve(solver, min(cases, key=lambda case: len(case.starts)), job, Stopwatch())
            solved = [(c, *_solve(solver, c, job, stopwatch)) for c in job.progress(cases, label)]
        except Declined:
            continue
        scores = {
            case.name: {
                "excess": _excess(case, found),
                "units": found.area,
                "latency": found.latency,
            }
            for case, _, found in solved
        }
        job.record(
            task, scores, cpu_seconds=stopwatch.seconds, variant=variant, untrained=untrained
        )
        drawn = next((starts.tolist() for case, starts, _ in solved if case is example), drawn)
    if not untrained:
        save_example(job, variant, drawn)


def save_example(job: Scoring, variant: str, starts: list[int] | None) -> None:
    path = job.out / EXAMPLE
    saved = json.loads(path.read_text()) if path.exists() else {}
    saved.setdefault(variant, starts)  # a baseline's seeds share a folder; the first counts
    path.write_text(json.dumps(saved) + "\n")


def mean_excess(solver: Solver, cases: Iterable[Case], method: str) -> float:
    """For validation, where a solver's own exceptions go straight to the training loop."""
    excesses = []
    for case in cases:
        try:
            _, verdict = checked(case.problem, solver(Problem(case.name, case.problem)))
        except Declined:
            continue
        except InvalidAnswer as error:
            place = f"{case.task} {case.name}"
            raise MethodError(f"{method} failed in validation on {place}: it {error}") from None
        excesses.append(_excess(case, verdict))
    if not excesses:
        raise InputError(f"params.yaml: hls.data.train: {method} declines every validation graph")
    return fmean(excesses)


def tasks_of(cases: Iterable[Case]) -> dict[str, list[Case]]:
    tasks = defaultdict(list)
    for case in cases:
        tasks[case.task].append(case)
    return tasks


def _solve(solver: Solver, case: Case, job: Scoring, stopwatch: Stopwatch) -> tuple[Ints, Verdict]:
    problem = Problem(case.name, case.problem)
    with job.solving(f"{case.task} {case.name}"), suppress(Declined):
        with stopwatch:
            answer = solver(problem)
        return checked(case.problem, answer)
    raise Declined  # again, past `solving`, which would take it for a fault


def _excess(case: Case, verdict: Verdict) -> float:
    reference = judge(case.problem, case.starts)
    return 100 * (objective(case.problem, verdict) / objective(case.problem, reference) - 1)
