"""Evaluation in parallel, by processes of our own or by a user's map."""

import numbers
import os
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from rlyard.contract import InputError
from rlyard.families.bbo.problems.box import Array
from rlyard.families.bbo.solving.objective import Objective, Outcome
from rlyard.families.bbo.solving.processes import Processes, Raised
from rlyard.families.bbo.solving.run import Run

Workers = int | Callable[..., Iterable[Any]]


def checked_workers(workers: Any) -> Workers:
    if callable(workers):
        return workers
    is_number = isinstance(workers, numbers.Real) and not isinstance(workers, bool)
    if not (is_number and (workers >= 1 or workers == -1) and float(workers).is_integer()):
        raise InputError(
            "workers should be a number of processes, -1 for all cores, or a function like map;"
            f" got {workers!r:.60}"
        )
    return int(workers)


@contextmanager
def evaluator(objective: Objective, workers: Workers) -> Iterator[Callable[[Run], None]]:
    """What gives a run's waiting points their costs."""
    if callable(workers):
        yield partial(_evaluate_by_map, workers, objective)
    elif workers == 1:
        yield objective.evaluate
    else:
        with closing(Processes(objective, _cores() if workers == -1 else workers)) as processes:
            yield processes.evaluate


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _evaluate_by_map(map_like: Callable[..., Any], objective: Objective, run: Run) -> None:
    rows, raised, answered = run.waiting(), None, 0
    answers = map_like(partial(_answer, objective), list(run.points[rows]))
    is_finished = isinstance(answers, Sized)  # then every cost is kept, whatever comes first
    for row, answer in zip(rows, answers if isinstance(answers, Iterable) else (), strict=False):
        if isinstance(answer, Raised):
            raised = raised or answer
        elif isinstance(answer, tuple):
            run.record(row, *answer)
        else:
            break
        answered += 1
        if (raised or run.stopped) and not is_finished:
            break
    if raised and not run.reached:
        raise raised.error
    if answered < len(rows) and not run.stopped:
        raise InputError(
            "workers(function, points) should give what function returns for each point, in order"
        )


def _answer(objective: Objective, point: Array) -> Outcome | Raised:
    """An error comes back as a value, since a pool would drop the other points' costs with it."""
    try:
        return objective.outcome(point)
    except Exception as error:
        return Raised(error)
