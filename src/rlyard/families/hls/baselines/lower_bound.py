"""What no schedule can beat. It is not a schedule, so it has no excess and enters no verdict."""

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.hls.problem.cases import EXAMPLE, SolvedGraph, load_cases
from rlyard.families.hls.problem.view import has_deadline
from rlyard.families.hls.scoring import smallest
from rlyard.families.hls.search.allocation import lower_bound
from rlyard.scoring import Attempt, by_task, score_tasks

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def evaluate(settings: Settings, job: Scoring) -> None:
    tasks = by_task(load_cases(job.data.values()))
    score_tasks(
        job, tasks, _measure, variant="", untrained=False, warm_up=smallest, examples=EXAMPLE
    )


def _measure(cases: list[SolvedGraph], attempt: Attempt) -> None:
    metric = "units" if has_deadline(cases[0].problem) else "latency"
    bounds = {}
    for case in attempt.progress(cases):
        bounds[case.name] = {metric: attempt.ask(case.name, lower_bound, case.problem)}
    attempt.record(bounds)
