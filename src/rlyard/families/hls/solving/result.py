"""What `schedule` returns."""

from collections.abc import Hashable
from dataclasses import dataclass, field

LOOP_FIELDS = ("ii", "resource_bound", "recurrence_bound")


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """A checked schedule. On given units `lower_bound` is on the latency, or for a loop on `ii`.
    Otherwise it is on the area."""

    start: dict[Hashable, int]  # each operation's first cycle, from 0
    units: dict[str, int]  # the most of each class that are in use at once
    area: float  # the units, weighted
    latency: int  # of a loop, that of one iteration
    deadline: int | None
    lower_bound: float
    optimal: bool  # proven so, for the graph as it was read
    method: str
    seconds: float
    operations: dict[str, int] = field(default_factory=dict)  # how many went to each class
    notes: tuple[str, ...] = ()  # what was assumed, or took no effect
    ii: int | None = None  # a loop's initiation interval: the cycles between two iterations
    resource_bound: int | None = None  # the least `ii` that the units allow
    recurrence_bound: int | None = None  # the least `ii` that the graph's cycles allow
