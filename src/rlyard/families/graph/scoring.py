"""Checks the edges that a solver chooses, and scores them by running each classifier afresh."""

from functools import partial
from statistics import fmean

import numpy as np

from rlyard.contract import InvalidAnswer, Scoring
from rlyard.families.graph.victims import Array, Solver, Victims, load_victims
from rlyard.learn.answers import checked_choices, is_agents_test
from rlyard.scoring import Attempt, score_tasks, validate_tasks


def score(solver: Solver, job: Scoring, *, variant: str, untrained: bool) -> None:
    score_tasks(
        job,
        load_victims(job.data["generated"]),
        partial(_measure, solver),
        variant=variant,
        untrained=untrained,
        warm_up=lambda victims: victims.take([0]),
        examples="example.json" if is_agents_test(job) else "",
    )


def curve_points(solver: Solver, cases: dict[str, Victims], method: str) -> dict[str, float]:
    """The mean accuracy that is lost in each case."""
    taken = validate_tasks("graph", method, cases, partial(_measure, solver))
    return {
        f"{name}/accuracy_lost": fmean(graph["accuracy_lost"] for graph in graphs.values())
        for name, graphs in taken.items()
    }


def _measure(solver: Solver, victims: Victims, attempt: Attempt) -> None:
    answer = attempt.ask("", solver, Victims(*(part.copy() for part in victims)))
    with attempt.solving():
        edges = _checked_edges(answer, victims)
    before, after = victims.accuracy(), victims.linked(edges).accuracy()
    attempt.example = edges[0].tolist()
    attempt.record(
        {
            str(k): {"accuracy_lost": before[k] - after[k], "accuracy": after[k]}
            for k in range(len(edges))
        }
    )


def _checked_edges(answer: object, victims: Victims) -> Array:
    edges = checked_choices(answer, (len(victims.labels), None), victims.pairs, "edges")
    count, budget = edges.shape[1], victims.budget[0]
    if count > budget:
        raise InvalidAnswer(f"returned {count} edges for each graph, and the budget is {budget}")
    for graph, row in enumerate(edges):
        if len(np.unique(row)) < count:
            raise InvalidAnswer(f"returned an edge twice for graph {graph}: {row.tolist()}")
    return edges
