"""Runs any solver on one problem. This, and not the solver, checks points and counts the budget."""

import hashlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from rlyard.contract import InvalidAnswer
from rlyard.families.bbo.problem.box import Array, Box
from rlyard.families.bbo.problem.catalogue import Case
from rlyard.families.bbo.problem.own import box_of
from rlyard.families.bbo.problem.protocol import Problem, Solver
from rlyard.families.bbo.problem.runs import FINAL_TARGET, Run

Solving = Callable[[], AbstractContextManager[None]]  # says whose fault an error inside it is
LARGEST_OFFSET = 1000  # as of BBOB's optima


def stream(seed: int, purpose: str) -> int:
    """The seed of a random stream that serves this purpose alone."""
    return int.from_bytes(hashlib.sha256(f"{seed} {purpose}".encode()).digest()[:7])


def cec_offset(number: int, instance: int) -> float:
    generator = np.random.default_rng(stream(instance, f"cec{number}"))
    return generator.uniform(-LARGEST_OFFSET, LARGEST_OFFSET)


class Checker:
    """One instance, on NumPy points in its own bounds."""

    def __init__(self, case: Case) -> None:
        # The functions are torch programs, which a method that is only imported should not load.
        from rlyard.families.bbo.problem.batch import HALF_WIDTHS, Batch

        self.function, self.batch = case.function, Batch([case], "cpu")
        self.optimum, self.offset = self.batch.optima.item(), 0.0
        if own := self.function.own:
            whole = box_of(own.settings)
            self.box = Box(whole.lower[whole.free], whole.upper[whole.free])
        else:
            upper = np.full(self.function.dimension, HALF_WIDTHS[self.function.suite])
            self.box = Box(-upper, upper)
        if self.function.suite == "cec":  # whose least value would otherwise always be 0
            self.offset = cec_offset(self.function.number, case.instance)

    def problem(self, generator: np.random.Generator) -> Problem:
        lower, upper = self.box.lower.copy(), self.box.upper.copy()
        lower.flags.writeable = upper.flags.writeable = False
        dimension, budget = self.function.dimension, self.function.budget
        return Problem(
            dimension=dimension, lower=lower, upper=upper, budget=budget, generator=generator
        )

    def checked(self, asked: Any) -> Array:
        points, box = _as_array(asked), self.box
        if not points.size:
            raise InvalidAnswer("asked for no points")
        if points.ndim != 2 or points.shape[1] != box.dimension:
            wanted = f"(n, {box.dimension})"
            raise InvalidAnswer(f"asked for an array of shape {points.shape}, not {wanted}")
        inside = (box.lower <= points) & (points <= box.upper)
        if not inside.all():
            row, variable = np.argwhere(~inside)[0]
            value, bounds = points[row, variable], f"[{box.lower[variable]}, {box.upper[variable]}]"
            cause = "NaN" if np.isnan(value) else f"{value}, outside the bounds {bounds}"
            raise InvalidAnswer(f"asked for a point whose variable {variable} is {cause}")
        return points

    def evaluate(self, points: Array) -> tuple[Array, Array]:
        """The costs that a solver may be told, and the errors that it may not."""
        scaled = ((points - self.box.centre) / self.box.half_width).clip(-1, 1)
        costs = self.batch.costs(self.batch.optima.new_tensor(scaled[None]))[0].numpy()
        return costs + self.offset, costs - self.optimum

    def run(self, solver: Solver, generator: np.random.Generator, solving: Solving) -> Run | None:
        """None if the solver declines. The function is evaluated outside `solving`, since a fault
        in a user's function is not the solver's."""
        with solving():
            search = solver(self.problem(generator))
            if search is None:
                return None
            if not (hasattr(search, "ask") and hasattr(search, "tell")):
                raise InvalidAnswer(f"made a {type(search).__name__}, which lacks ask or tell")
        budget, used = self.function.budget, 0
        errors = np.empty(budget)
        end = FINAL_TARGET if self.function.knows_optimum else -np.inf
        while True:
            with solving():
                asked = search.ask()
                if asked is None and used:
                    break
                if asked is None:
                    raise InvalidAnswer("stopped before its first point: ask returned None")
                points = self.checked(asked)
                if len(points) > budget:
                    cause = f"{len(points)} points at once"
                    raise InvalidAnswer(f"overspent its budget of {budget} evaluations: {cause}")
            costs, latest = self.evaluate(points[: budget - used])
            errors[used : used + len(latest)] = latest
            used += len(latest)
            if used == budget or latest.min() <= end:
                break
            with solving():
                search.tell(costs)
        return Run.from_errors(errors[:used], end)


def _as_array(asked: Any) -> Array:
    """A copy, so that the solver keeps no hold on what is evaluated."""
    if hasattr(asked, "detach"):
        asked = asked.detach().cpu()
        asked = (asked.double() if asked.is_floating_point() else asked).numpy()
    try:
        given = np.asarray(asked)
    except (TypeError, ValueError, RuntimeError):
        given = None
    if given is None or given.dtype.kind not in "iuf":
        shown = " ".join(repr(asked).split())
        raise InvalidAnswer(f"asked for {shown:.60}, which is no array of real numbers")
    return given.astype(np.float64, order="C")
