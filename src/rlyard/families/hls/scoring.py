"""Has the checker judge each of a solver's schedules, and measures it against the reference."""

from collections.abc import Iterable
from functools import partial
from statistics import fmean

from rlyard.contract import Scoring
from rlyard.families.hls.problem.cases import (
    EXAMPLE,
    SolvedGraph,
    example_case,
    judge,
    load_cases,
    objective,
)
from rlyard.families.hls.problem.view import Problem, Solver, checked
from rlyard.scoring import Attempt, by_task, score_tasks, validate_tasks


def score(solver: Solver, job: Scoring, *, variant: str = "", untrained: bool = False) -> None:
    """Scores the solver on the test split."""
    cases = list(load_cases(job.data.values()))
    score_tasks(
        job,
        by_task(cases),
        partial(_measure, solver, example=example_case(cases)),
        variant=variant,
        untrained=untrained,
        warm_up=smallest,
        examples=EXAMPLE,
    )


def validate(solver: Solver, cases: Iterable[SolvedGraph], method: str) -> float:
    """The solver's mean excess over the cases of the tasks that it takes."""
    tasks = validate_tasks("hls", method, by_task(cases), partial(_measure, solver))
    return fmean(scores["excess"] for task in tasks.values() for scores in task.values())


def smallest(cases: list[SolvedGraph]) -> list[SolvedGraph]:
    """Cuts a task down to its smallest graph, for a warm-up."""
    return [min(cases, key=lambda case: len(case.starts))]


def _measure(
    solver: Solver, cases: list[SolvedGraph], attempt: Attempt, example: SolvedGraph | None = None
) -> None:
    scores = {}
    for case in attempt.progress(cases):
        answer = attempt.ask(case.name, solver, Problem(case.name, case.problem))
        with attempt.solving(case.name):
            starts, found = checked(case.problem, answer)
        reference = objective(case.problem, judge(case.problem, case.starts))
        excess = 100 * (objective(case.problem, found) / reference - 1)
        scores[case.name] = {"excess": excess, "units": found.area, "latency": found.latency}
        if case is example:
            attempt.example = starts.tolist()
    attempt.record(scores)
