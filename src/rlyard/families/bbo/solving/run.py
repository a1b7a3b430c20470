"""The accounts of one search: the points that await their costs, the best so far, and the end."""

import math
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.solving.journal import Entry, Journal
from rlyard.families.bbo.solving.proposals import Proposals
from rlyard.families.bbo.solving.unrepeated import Unrepeated


class Run:
    """Costs may come in any order. They count in their points' order, so the result is the same.

    With `whole_batches`, the points after one that reaches the target count too.
    """

    def __init__(
        self, proposals: Proposals | Unrepeated, target: float, deadline: float, whole_batches: bool
    ) -> None:
        self.proposals, self.budget, self.target = proposals, proposals.left, target
        self.deadline, self.whole_batches = deadline, whole_batches
        self.journal: Journal | None = None
        self.on_record: Callable[[], None] | None = None
        self.points: Array = np.empty((0, 0))
        self.costs: list[Any] = []  # None while a point waits
        self.best: Array | None = None
        self.lowest, self.evaluations, self.batches = math.inf, 0, 0
        self.failures, self.first_error = 0, ""
        self.reached = self.timed_out = self.stopped = False
        self._errors: dict[int, str] = {}
        self._first = 0  # the number of the batch's first evaluation
        self._counted = 0  # of the batch
        self._is_open = False

    def next_batch(self) -> bool:
        """Whether any points wait. It proposes more once a batch has all its costs."""
        while not self.stopped:
            if self._counted < len(self.costs):
                return True
            if self._is_open:
                self._is_open = False
                self.proposals.tell(self.costs)
            if not self.proposals.left:
                break
            self.points = self.proposals.ask()
            self._first += len(self.costs)
            self.costs, self._counted, self._is_open = [None] * len(self.points), 0, True
            if not self.costs:
                self._check_clock()
        return False

    def waiting(self) -> list[int]:
        return [row for row, cost in enumerate(self.costs) if cost is None]

    def record(self, row: int, cost: float, error: str | None = None) -> None:
        costs = self.costs
        costs[row] = cost if cost > -math.inf else math.inf  # NaN fails the comparison too
        if error is not None:
            self._errors[self._first + row] = error
        while self._counted < len(costs) and costs[self._counted] is not None:
            if self.reached and not self.whole_batches:
                break
            self._count(self._counted)
        if self.journal:
            self.journal.add(self._first + row, Entry(self.points[row].tolist(), costs[row], error))
        if self.on_record:
            self.on_record()
        if self.deadline < math.inf:
            self._check_clock()

    def settle(self) -> None:
        """At an early end, counts the costs that came in behind one that is missing."""
        for row in range(self._counted, len(self.costs)):
            if self.costs[row] is not None and not self.reached:
                self._count(row)
        self.stopped = True

    @property
    def is_spent(self) -> bool:
        return self.evaluations == self.budget or not self.proposals.left

    def resume(self, journal: Journal) -> None:
        """Makes the recorded proposals again, and gives them the recorded costs."""
        entries, deadline, self.deadline = journal.entries, self.deadline, math.inf
        while entries and self.next_batch():
            for row, point in enumerate(self.points.tolist()):
                entry = entries.get(self._first + row)
                if entry is not None and entry.x == point:
                    self.record(row, entry.cost, entries.pop(self._first + row).error)
            if self.waiting():
                break
        if entries and not self.reached:
            self._go_on_from_best(journal)
        self.journal, self.deadline = journal, deadline

    def _go_on_from_best(self, journal: Journal) -> None:
        warnings.warn(
            f"{journal.path}: the method now proposes other points than were recorded, as another"
            " version or machine may. The recorded costs count, and it starts again from the best",
            stacklevel=6,
        )
        self.settle()
        numbers = sorted(journal.entries)[: self.budget - self.evaluations]
        after = max(self._first + len(self.costs), max(journal.entries) + 1)
        for number in numbers:
            entry, self._first = journal.entries[number], number
            self.points, self.costs, self._counted = np.array([entry.x]), [None], 0
            self.record(0, entry.cost, entry.error)
        journal.entries.clear()
        self.costs, self._counted, self._first, self._is_open = [], 0, after, False
        self.stopped = self.reached
        start = None if self.best is None or self.lowest == math.inf else (self.best, self.lowest)
        self.proposals.restart(start, self.budget - self.evaluations)

    def _count(self, row: int) -> None:
        cost = self.costs[row]
        self._counted, self.evaluations = row + 1, self.evaluations + 1
        if not row:
            self.batches += 1
        if cost < self.lowest or self.best is None:
            self.best, self.lowest = self.points[row], cost
            if cost <= self.target:
                self.reached = self.stopped = True
        if self._errors and (error := self._errors.pop(self._first + row, None)):
            self.failures, self.first_error = self.failures + 1, self.first_error or error

    def _check_clock(self) -> None:
        if time.monotonic() >= self.deadline:
            self.timed_out = self.stopped = True

    def __getstate__(self) -> dict[str, Any]:
        """The clock stands still in a pickle."""
        return vars(self) | {"deadline": self.deadline - time.monotonic()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, deadline=state["deadline"] + time.monotonic())
