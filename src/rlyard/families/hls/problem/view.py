"""What a solver is given, and what it has to return. rlyard.hls exports these names."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rlyard.contract import Declined, InvalidAnswer
from rlyard.families.hls.problem.cases import judge, objective
from rlyard.families.hls.problem.checker import InvalidSchedule, Verdict
from rlyard.families.hls.problem.design import Goal, Limited, Timed
from rlyard.families.hls.problem.graph import Floats, Ints
from rlyard.learn.arrays import as_plain

LAST_CYCLE = 2**31


class Problem:
    """A graph with a goal: exactly one of `deadline` and `units` is set. Operations are numbered
    from 0 so that every edge points forwards. The arrays are read-only."""

    def __init__(self, name: str, goal: Goal) -> None:
        self._goal = goal = deepcopy(goal)  # never the checker's own
        design = goal.design
        self.name: str = name
        """As in the column `instance` of the scores."""
        self.size: int = len(design)
        """The number of operations."""
        self.edges: Ints = _read_only(design.graph.edges)
        """A row (from, to) for each dependency, sorted by `to`."""
        self.classes: tuple[str, ...] = tuple(design.classes)
        """The names of the classes of unit that this graph uses."""
        self.class_of: Ints = _read_only(design.kind)
        """For each operation, its place in `classes`."""
        self.delays: Ints = _read_only(design.delay)
        """For each operation, the cycles until its result is ready."""
        self.busy: Ints = _read_only(design.busy)
        """For each operation, the cycles that it holds a unit: its `ii`, or else its delay."""
        self.earliest: Ints = _read_only(design.earliest)
        """For each operation, its earliest start if units were plentiful."""
        self.tails: Ints = _read_only(design.tails)
        """For each operation, the cycles on the longest path from its start to the graph's end."""
        self.areas: Floats = _read_only(design.areas)
        """For each class, the area of one unit."""
        self.deadline: int | None = goal.deadline if isinstance(goal, Timed) else None
        """If set, every operation must end by this cycle, and the cost is the units' area."""
        self.units: Ints | None = _read_only(goal.units) if isinstance(goal, Limited) else None
        """If set, the units that each class has, and the cost is the latency."""

    def __repr__(self) -> str:
        return f"<hls.Problem {self.name}: {self.size} operations>"


Solver: TypeAlias = Callable[[Problem], Any]
"""Takes a problem, and returns each operation's start: an integer cycle, from 0."""


def cost(problem: Problem, starts: Any) -> float:
    """The area under a deadline, or the latency on given units, by the checker. An invalid
    schedule raises a ValueError."""
    return objective(problem._goal, checked(problem._goal, starts)[1])


def checked(goal: Goal, answer: Any) -> tuple[Ints, Verdict]:
    """A solver's list, array or tensor as a schedule, or else the rule that it breaks."""
    values, size = as_plain(answer), len(goal.design)
    if not isinstance(values, Sequence) or isinstance(values, str | bytes):
        raise InvalidAnswer(f"returned {values!r:.40} in place of a schedule")
    if len(values) != size:
        raise InvalidAnswer(f"returned {len(values)} starts for {size} operations")
    values = [as_plain(value) for value in values]
    for operation, start in enumerate(values):
        if type(start) is not int or not 0 <= start <= LAST_CYCLE:
            raise InvalidAnswer(
                f"returned the start {start!r:.40} for operation {operation}; a start is an"
                f" integer from 0 to {LAST_CYCLE}"
            )
    starts = np.array(values)
    try:
        return starts, judge(goal, starts, ids=range(size))
    except InvalidSchedule as error:
        cause = str(error).removeprefix(f"{goal.design.graph.name}: ")
        raise InvalidAnswer(f"returned an invalid schedule: {cause}") from None


def goal_of(problem: Problem) -> Goal:
    """For the packaged methods, whose compiled loops work on the design itself."""
    return problem._goal


def as_solver(
    solve: Callable[[Any], Ints], takes: Callable[[Goal], bool] = lambda goal: True
) -> Solver:
    def solver(problem: Problem) -> Ints:
        if not takes(problem._goal):
            raise Declined
        return solve(problem._goal)

    return solver


def has_deadline(goal: Goal) -> bool:
    return isinstance(goal, Timed)


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    copy = array.copy()
    copy.flags.writeable = False
    return copy
