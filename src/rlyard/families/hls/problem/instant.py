"""Takes out the operations of zero delay, and puts them back into a schedule.

They hold no unit, so only the dependencies that run through them matter. No scheduler sees them.
"""

import numpy as np

from rlyard.contract import InputError
from rlyard.families.hls.problem.design import Design, Goal, Limited, Timed
from rlyard.families.hls.problem.graph import MOST_EDGES, Graph, Ints


def lasting_design(design: Design) -> Design:
    """The other operations, in the same order. There must be some."""
    if design.delay.all():
        return design
    graph, lasts = design.graph, (design.delay > 0).tolist()
    inputs: list[set[int]] = [set() for _ in lasts]
    total = 0
    for source, target in graph.edges.tolist():  # sorted by target
        total -= len(inputs[target])
        inputs[target] |= {source} if lasts[source] else inputs[source]
        if (total := total + len(inputs[target])) > MOST_EDGES:
            raise InputError(
                f"{graph.name}: its operations of zero delay stand for more edges than the limit"
                f" of {MOST_EDGES:,}"
            )
    kept = np.flatnonzero(lasts).tolist()
    pairs = np.array([(j, i) for i in kept for j in sorted(inputs[i])], dtype=np.int64)
    edges = (np.cumsum(lasts) - 1)[pairs.reshape(-1, 2)]
    ids, labels = [graph.ids[i] for i in kept], [graph.labels[i] for i in kept]
    return Design(Graph(graph.name, ids, labels, edges), design.library)


def lasting_problem(problem: Goal) -> Goal:
    design = lasting_design(problem.design)
    if isinstance(problem, Timed):
        return Timed(design, problem.deadline)
    return Limited(design, problem.units[np.isin(problem.design.classes, design.classes)])


def with_instants(design: Design, lasting_starts: Ints) -> Ints:
    """Each operation of zero delay happens as soon as its inputs are ready."""
    starts = np.zeros(len(design), dtype=np.int64)
    starts[design.delay > 0] = lasting_starts
    edges = design.graph.edges
    for source, target in edges[design.delay[edges[:, 1]] == 0].tolist():
        starts[target] = max(starts[target], starts[source] + design.delay[source])
    return starts
