"""Times a method on the test sets, and has the checker score its tours."""

import json
import time
from collections.abc import Callable, Sequence
from itertools import groupby

from rlyard.contract import InputError, Scoring
from rlyard.families.tsp.problem.checker import tour_length
from rlyard.families.tsp.problem.datasets import Case, load_cases
from rlyard.families.tsp.problem.instance import Instance, Tour

Solver = Callable[[Sequence[Instance]], Sequence[Tour]]  # is given instances of one size
_BATCH = 256


class Examiner:
    """Gives every method the same instances. Keeps each task's first tour for the figures."""

    def __init__(self, job: Scoring, needs_coordinates: bool = False) -> None:
        self.job = job
        self.examples: dict[str, dict[str, list[int]]] = {}
        self.cases = [
            case
            for case in examined_cases(job)
            if case.instance.has_coordinates or not needs_coordinates
        ]

    def score(self, solve: Solver, variant: str = "", untrained: bool = False) -> None:
        batches = []
        for _, group in groupby(self.cases, lambda case: (case.task, len(case.instance))):
            alike = list(group)
            batches += [alike[at : at + _BATCH] for at in range(0, len(alike), _BATCH)]
        label = f"{variant} untrained" if untrained else variant
        for batch in self.job.progress(batches, label):
            started = time.process_time()
            tours = solve([case.instance for case in batch])
            seconds, task = time.process_time() - started, batch[0].task
            scores = {
                case.instance.name: _metrics(case, tour)
                for case, tour in zip(batch, tours, strict=True)
            }
            self.job.record(task, scores, cpu_seconds=seconds, variant=variant, untrained=untrained)
            if not untrained:
                self.examples.setdefault(variant, {}).setdefault(task, tours[0].tolist())

    def save_examples(self) -> None:
        path = self.job.out / "tours.json"
        if not path.exists():  # a baseline's seeds share a folder, and the first one speaks for all
            path.write_text(json.dumps(self.examples) + "\n")


def score_baseline(job: Scoring, solve: Callable[[Instance], Tour]) -> None:
    examiner = Examiner(job)
    if examiner.cases:
        solve(examiner.cases[0].instance)  # loading compiled code is no part of a method's cost
    examiner.score(lambda instances: [solve(instance) for instance in instances])
    examiner.save_examples()


def examined_cases(job: Scoring) -> list[Case]:
    """A generated set is always examined: only a folder can hold more than was asked for."""
    largest = job.evaluation.largest_instance
    return [
        case
        for name, folder in job.data.items()
        for case in load_cases([folder])
        if name == "generated" or len(case.instance) <= largest
    ]


def _metrics(case: Case, tour: Tour) -> dict[str, float]:
    length = round(tour_length(case.instance, tour), 9)
    gap = case.gap(length)
    if gap is not None and gap < 0 and case.status == "given":
        raise InputError(
            f"the folder {case.task} gives {case.reference:g} as the optimum of"
            f" {case.instance.name}, but there is a tour of length {length:g}; correct or remove it"
        )
    return {"length": length} if gap is None else {"gap": gap, "length": length}
