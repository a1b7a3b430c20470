"""Judges a schedule from the graph and the library alone. It shares no code with a scheduler."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from rlyard.families.hls.problem.graph import Graph
from rlyard.families.hls.problem.library import Library


class InvalidSchedule(AssertionError):
    """A scheduler's fault, and never a user's."""


class Verdict(NamedTuple):
    units: dict[str, int]  # of every class in the library
    area: float
    latency: int


def check_schedule(
    graph: Graph,
    library: Library,
    starts: Sequence[int],
    *,
    deadline: int | None = None,
    units: Mapping[str, int] | None = None,
) -> Verdict:
    if len(starts) != len(graph) or any(not isinstance(t, int) or t < 0 for t in starts):
        raise InvalidSchedule(f"{graph.name}: each operation needs one whole start, from 0")
    by_label = library.by_label()
    changes: dict[str, Counter[int]] = {name: Counter() for name in library.classes}
    ends = []
    for label, start in zip(graph.labels, starts, strict=True):
        name = by_label.get(label.strip().casefold()) or str(library.catch_all)
        unit = library.classes[name]
        ends.append(start + unit.delay)
        changes[name][start] += 1
        changes[name][start + 1 if unit.pipelined else ends[-1]] -= 1

    for source, target in graph.edges.tolist():
        if ends[source] > starts[target]:
            raise InvalidSchedule(
                f"{graph.name}: operation {graph.ids[target]} starts before"
                f" {graph.ids[source]} has ended"
            )
    if deadline is not None and max(ends) > deadline:
        raise InvalidSchedule(f"{graph.name}: ends at {max(ends)}, after the deadline {deadline}")
    peaks = {
        name: max(accumulate((steps[cycle] for cycle in sorted(steps)), initial=0))
        for name, steps in changes.items()
    }
    for name, peak in peaks.items():
        if units is not None and peak > units.get(name, 0):
            raise InvalidSchedule(
                f"{graph.name}: uses {peak} units of {name}, but has {units.get(name, 0)}"
            )
    area = sum(peak * library.classes[name].area for name, peak in peaks.items())
    return Verdict(peaks, round(area, 9), max(ends))
