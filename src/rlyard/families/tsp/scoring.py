"""Times any solver on the test sets, and has the checker score its tours."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from rlyard.contract import InputError, InvalidAnswer, MethodError, Scoring
from rlyard.families.tsp.problem.checker import as_tour, tour_length
from rlyard.families.tsp.problem.datasets import Case, load_cases
from rlyard.families.tsp.problem.instance import Tour
from rlyard.families.tsp.problem.view import Declined, Problem, Solver
from rlyard.scoring import Stopwatch

EXAMPLES = "tours.json"  # by variant, each task's first tour, for the figures
_BATCH = 256


def score(solver: Solver, job: Scoring, *, variant: str = "", untrained: bool = False) -> None:
    examples: dict[str, list[int]] = {}
    for task, cases in _test_tasks(job).items():
        stopwatch, tours = Stopwatch(), []
        label = " ".join(filter(None, [variant, "untrained" * untrained, task]))
        try:
            if not examples:  # loading compiled code is no part of a method's cost
                _solve(solver, cases[:1], job, Stopwatch())
            for batch in job.progress(list(_batches(cases, _BATCH)), label):
                tours += _solve(solver, batch, job, stopwatch)
        except Declined:
            continue
        scores = {c.instance.name: _metrics(c, tour) for c, tour in zip(cases, tours, strict=True)}
        job.record(
            task, scores, cpu_seconds=stopwatch.seconds, variant=variant, untrained=untrained
        )
        examples[task] = tours[0].tolist()
    if not untrained:
        path = job.out / EXAMPLES
        saved = json.loads(path.read_text()) if path.exists() else {}
        saved.setdefault(variant, examples)  # a baseline's seeds share a folder; the first counts
        path.write_text(json.dumps(saved) + "\n")


def mean_gap(solver: Solver, cases: Sequence[Case], method: str) -> float:
    """For validation, where a solver's own exceptions go straight to the training loop."""
    gaps = []
    for batch in _batches(cases, len(cases)):
        place = _place(batch)
        try:
            answers = _one_each(solver([Problem(case.instance) for case in batch]), len(batch))
            for case, answer in zip(batch, answers, strict=True):
                place = _place([case])
                length = tour_length(case.instance, as_tour(answer, len(case.instance)))
                gaps.append(case.gap(length) or 0.0)
        except Declined:
            continue
        except InvalidAnswer as error:
            raise MethodError(f"{method} failed in validation on {place}: it {error}") from None
    if not gaps:
        raise InputError(f"params.yaml: tsp.data.train: {method} declines all of these instances")
    return float(np.mean(gaps))


def _test_tasks(job: Scoring) -> dict[str, list[Case]]:
    """A generated set is always scored: only a folder can hold more than was asked for."""
    tasks: dict[str, list[Case]] = {}
    for name, folder in job.data.items():
        for case in load_cases([folder]):
            if name == "generated" or len(case.instance) <= job.evaluation.largest_instance:
                tasks.setdefault(case.task, []).append(case)
    return tasks


def _batches(cases: Sequence[Case], most: int) -> Iterator[list[Case]]:
    for _, group in groupby(cases, lambda case: len(case.instance)):
        alike = list(group)
        yield from (alike[at : at + most] for at in range(0, len(alike), most))


def _solve(solver: Solver, batch: list[Case], job: Scoring, stopwatch: Stopwatch) -> list[Tour]:
    problems = [Problem(case.instance) for case in batch]
    fault: BaseException | None = None
    try:
        with stopwatch:
            answers = _one_each(solver(problems), len(batch))
    except Declined:
        raise
    except (Exception, SystemExit) as error:
        fault = error  # dealt with outside this block, so that the log has one traceback
    if fault is not None:
        culprits, fault = _narrowed(solver, batch, fault)
        with job.solving(_place(culprits)):
            raise fault
    tours = []
    for case, answer in zip(batch, answers, strict=True):
        with job.solving(_place([case])):
            tours.append(as_tour(answer, len(case.instance)))
    return tours


def _narrowed(
    solver: Solver, batch: list[Case], error: BaseException
) -> tuple[list[Case], BaseException]:
    """The first instance that gives such an error on its own, or else the whole batch."""
    for case in batch if len(batch) > 1 else []:
        try:
            _one_each(solver([Problem(case.instance)]), 1)
        except (Exception, SystemExit) as alone:
            if type(alone) is type(error):
                return [case], alone
    return batch, error


def _one_each(returned: Any, count: int) -> list[Any]:
    returned = returned.tolist() if hasattr(returned, "tolist") else returned
    if not isinstance(returned, Iterable) or isinstance(returned, str | bytes | Mapping):
        raise InvalidAnswer(f"returned {returned!r:.40} in place of a list of tours")
    if len(answers := list(returned)) != count:
        raise InvalidAnswer(
            f"returned a list of {len(answers)} for a batch of {count}; each problem needs one tour"
        )
    return answers


def _place(cases: Sequence[Case]) -> str:
    first, last = (f"{case.task} {case.instance.name}" for case in (cases[0], cases[-1]))
    return first if len(cases) == 1 else f"the batch from {first} to {last}"


def _metrics(case: Case, tour: Tour) -> dict[str, float]:
    length = round(tour_length(case.instance, tour), 9)
    gap = case.gap(length)
    if gap is not None and gap < 0 and case.status == "given":
        raise InputError(
            f"the folder {case.task} gives {case.reference:g} as the optimum of"
            f" {case.instance.name}, but there is a tour of length {length:g}; correct or remove it"
        )
    return {"length": length} if gap is None else {"gap": gap, "length": length}
