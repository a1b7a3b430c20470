"""Runs a method on the test split, and has the checker judge each of its schedules."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable

from rlyard.contract import Scoring
from rlyard.families.hls.problem.cases import Case, judge, load_cases, objective
from rlyard.families.hls.problem.design import Problem, Timed
from rlyard.families.hls.problem.graph import Ints

Solver = Callable[[Problem], Ints]


def tasks_of(cases: Iterable[Case]) -> dict[str, list[Case]]:
    tasks = defaultdict(list)
    for case in cases:
        tasks[case.task].append(case)
    return tasks


def has_deadline(problem: Problem) -> bool:
    return isinstance(problem, Timed)


def score_baseline(
    solver: Solver, job: Scoring, takes: Callable[[Problem], bool] | None = None
) -> None:
    score(solver, tasks_of(load_cases(job.data.values())), job, takes)


def score(
    solver: Solver,
    tasks: dict[str, list[Case]],
    job: Scoring,
    takes: Callable[[Problem], bool] | None = None,
    *,
    variant: str = "",
    untrained: bool = False,
) -> None:
    """A method runs a task only if it `takes` every case, so that all meet the same ones."""
    for task, cases in tasks.items():
        if takes and not all(takes(case.problem) for case in cases):
            continue
        solver(min(cases, key=lambda case: len(case.starts)).problem)  # loads the compiled code
        scores, seconds = {}, 0.0
        for case in job.progress(cases, f"{variant} {task}".strip()):
            problem, started = case.problem, time.process_time()
            starts = solver(problem)
            seconds += time.process_time() - started
            verdict, reference = judge(problem, starts), judge(problem, case.starts)
            scores[case.name] = {
                "excess": 100 * (objective(problem, verdict) / objective(problem, reference) - 1),
                "units": verdict.area,
                "latency": verdict.latency,
            }
        job.record(task, scores, cpu_seconds=seconds, variant=variant, untrained=untrained)
