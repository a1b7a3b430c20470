"""Loads the test sets, and has the checker measure a solver's routes."""

from collections.abc import Iterable
from functools import partial
from statistics import fmean

from rlyard.contract import Scoring
from rlyard.families.vrp.problem.cases import RoutingCase, load_cases
from rlyard.families.vrp.problem.checker import as_routes, feasible_cost
from rlyard.families.vrp.problem.view import Problem, Solver
from rlyard.scoring import Attempt, by_task, score_tasks, validate_tasks

EXAMPLES = "routes.json"  # by variant, the routes of each task's first instance, for the figures


def score(solver: Solver, job: Scoring, *, variant: str = "", untrained: bool = False) -> None:
    score_tasks(
        job,
        by_task(load_cases(job.data.values())),
        partial(_measure, solver),
        variant=variant,
        untrained=untrained,
        warm_up=lambda cases: cases[:1],
        examples=EXAMPLES,
    )


def mean_gap(solver: Solver, cases: Iterable[RoutingCase], method: str) -> float:
    """Validates a solver while it trains. Tasks have equal weight."""
    tasks = validate_tasks("vrp", method, by_task(cases), partial(_measure, solver))
    return fmean(fmean(metrics["gap"] for metrics in scores.values()) for scores in tasks.values())


def _measure(solver: Solver, cases: list[RoutingCase], attempt: Attempt) -> None:
    scores = {}
    for case in attempt.progress(cases):
        name = case.instance.name
        answer = attempt.ask(name, solver, Problem(case.instance))
        with attempt.solving(name):
            routes = as_routes(answer, case.instance)
            distance = round(feasible_cost(case.instance, routes), 9)
        scores[name] = {"gap": case.gap(distance), "distance": distance, "routes": len(routes)}
        attempt.example = attempt.example or routes
    attempt.record(scores)
