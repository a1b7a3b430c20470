"""What no schedule can beat. It is not a schedule, so it has no excess and enters no verdict."""

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.hls.problem.cases import load_cases
from rlyard.families.hls.problem.view import has_deadline
from rlyard.families.hls.scoring import save_example, tasks_of
from rlyard.families.hls.search.allocation import lower_bound
from rlyard.scoring import Stopwatch

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def evaluate(settings: Settings, job: Scoring) -> None:
    for task, cases in tasks_of(load_cases(job.data.values())).items():
        metric = "units" if has_deadline(cases[0].problem) else "latency"
        lower_bound(cases[0].problem)  # loads the compiled code
        with Stopwatch() as stopwatch:
            bounds = {case.name: {metric: lower_bound(case.problem)} for case in cases}
        job.record(task, bounds, cpu_seconds=stopwatch.seconds)
    save_example(job, "", None)
