"""Judges a schedule from the graph and the library alone. It shares no code with a scheduler."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from rlyard.families.hls.problem.graph import Graph
from rlyard.families.hls.problem.library import Library, UnitClass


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
    ii: int | None = None,
) -> Verdict:
    """With `ii`, the schedule begins again every so many cycles, for ever."""
    if len(starts) != len(graph) or any(not isinstance(t, int) or t < 0 for t in starts):
        raise InvalidSchedule(f"{graph.name}: each operation needs one whole start, from 0")
    owners = {label: str(library.class_of(label)) for label in set(graph.labels)}
    begun: dict[str, list[int]] = {name: [] for name in library.classes}
    ends = []
    for label, start in zip(graph.labels, starts, strict=True):
        begun[owners[label]].append(start)
        ends.append(start + library.classes[owners[label]].delay)

    for source, target in graph.edges.tolist():
        if ends[source] > starts[target]:
            raise InvalidSchedule(
                f"{graph.name}: operation {graph.ids[target]} starts before"
                f" {graph.ids[source]} has ended"
            )
    for source, target, distance in graph.carried.tolist():
        if ii is not None and ends[source] > starts[target] + distance * ii:
            raise InvalidSchedule(
                f"{graph.name}: operation {graph.ids[target]} starts before"
                f" {graph.ids[source]} of an earlier iteration has ended"
            )
    if deadline is not None and max(ends) > deadline:
        raise InvalidSchedule(f"{graph.name}: ends at {max(ends)}, after the deadline {deadline}")
    peaks = {name: _peak(begun[name], unit, ii) for name, unit in library.classes.items()}
    for name, peak in peaks.items():
        if units is not None and peak > units.get(name, 0):
            raise InvalidSchedule(
                f"{graph.name}: uses {peak} units of {name}, but has {units.get(name, 0)}"
            )
    area = sum(peak * library.classes[name].area for name, peak in peaks.items())
    return Verdict(peaks, round(area, 9), max(ends))


def _peak(starts: list[int], unit: UnitClass, ii: int | None) -> int:
    held = 0 if not unit.delay else 1 if unit.pipelined else unit.ii or unit.delay
    if ii is not None:
        in_use = Counter((start + cycle) % ii for start in starts for cycle in range(held))
        return max(in_use.values(), default=0)
    changes = Counter(starts)
    changes.subtract(start + held for start in starts)
    return max(accumulate((changes[cycle] for cycle in sorted(changes)), initial=0))
