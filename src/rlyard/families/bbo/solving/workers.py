"""Evaluation in parallel, by processes of our own or by a user's map."""

import numbers
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, NamedTuple

from rlyard.contract import InputError
from rlyard.families.bbo.problem.box import Array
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


class _Answer(NamedTuple):
    """It names its point, since a map such as imap_unordered keeps no order."""

    point: tuple[float, ...]
    outcome: Outcome | Raised


def _evaluate_by_map(map_like: Callable[..., Any], objective: Objective, run: Run) -> None:
    rows, raised = run.waiting(), None
    waiting: dict[tuple[float, ...], list[int]] = defaultdict(list)
    for row in reversed(rows):
        waiting[tuple(run.points[row])].append(row)
    answers = map_like(partial(_answer, objective), list(run.points[rows]))
    is_finished = isinstance(answers, Sized)  # then every cost is kept, whatever comes first
    for answer in answers if isinstance(answers, Iterable) else ():
        if not (isinstance(answer, _Answer) and waiting[answer.point]):
            break
        row = waiting[answer.point].pop()
        if isinstance(answer.outcome, Raised):
            raised = raised or answer.outcome
        else:
            run.record(row, *answer.outcome)
        if (raised or run.stopped) and not is_finished:
            break
    if raised and not run.reached:
        raise raised.error
    if any(waiting.values()) and not run.stopped:
        raise InputError(
            "workers(function, points) should give what function returns for each point"
        )


def _answer(objective: Objective, point: Array) -> _Answer:
    """An error comes back as a value, since a pool would drop the other points' costs with it."""
    try:
        return _Answer(tuple(point), objective.outcome(point))
    except Exception as error:
        return _Answer(tuple(point), Raised(error))
