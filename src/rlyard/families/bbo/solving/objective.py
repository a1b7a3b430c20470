"""A user's function with its arguments, and what to do when it raises."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from rlyard.contract import InputError
from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.problem.calling import as_costs
from rlyard.families.bbo.solving.run import Run

Outcome = tuple[float, str | None]  # a cost, and the error that was skipped


class Objective:
    def __init__(self, fun: Any, args: Any, vectorized: bool, on_error: Any) -> None:
        if not callable(fun):
            raise InputError(f"fun should be a function; got {fun!r:.60}")
        if not (isinstance(on_error, str) and on_error in ("raise", "skip")):
            raise InputError(f"on_error should be 'raise' or 'skip'; got {on_error!r:.60}")
        self.fun, self.args, self.vectorized = fun, _positional(fun, args), vectorized
        self.skips_errors = on_error == "skip"

    def outcome(self, point: Array) -> Outcome:
        try:
            value = self.fun(point.copy(), *self.args)
        except Exception as error:
            if not self.skips_errors:
                raise
            return math.inf, described(error)
        if isinstance(value, float):
            return float(value), None
        return float(as_costs(value, 1, "the function returned")[0]), None

    def outcomes(self, points: Array) -> list[Outcome]:
        """A vectorized function gets a column for each point. If it raises, they all fail."""
        try:
            values = self.fun(points.T.copy(), *self.args)
        except Exception as error:
            if not self.skips_errors:
                raise
            return [(math.inf, described(error))] * len(points)
        costs = as_costs(values, len(points), "the vectorized function returned")
        return [(cost, None) for cost in costs.tolist()]

    def cost_of(self, point: Array) -> float:
        return (self.outcomes(point[None])[0] if self.vectorized else self.outcome(point))[0]

    def evaluate(self, run: Run) -> None:
        """Gives the waiting points their costs, in this process."""
        if self.vectorized:
            rows = run.waiting()
            for row, outcome in zip(rows, self.outcomes(run.points[rows]), strict=True):
                run.record(row, *outcome)
            return
        for row, cost in enumerate(run.costs):
            if cost is None and not run.stopped:
                cost, error = self.outcome(run.points[row])
                run.record(row, cost, error)


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error!s:.200}"


def _positional(fun: Callable[..., Any], args: Any) -> tuple[Any, ...]:
    """SciPy unpacks any sequence, and reads None as empty. Here one argument comes first."""
    chosen = args if isinstance(args, tuple) else (args,)
    if not isinstance(args, tuple) and _objection(fun, 1, follow_wrapped=True):
        if args is None:
            spread: tuple[Any, ...] = ()
        elif isinstance(args, Iterable) and not isinstance(args, str | Mapping):
            spread = chosen if isinstance(args, np.ndarray) and not args.ndim else tuple(args)
        else:
            spread = chosen
        if not _objection(fun, len(spread), follow_wrapped=True):
            chosen = spread
    # A decorator may supply arguments, so only the outermost signature can rule a call out.
    if objection := _objection(fun, len(chosen), follow_wrapped=False):
        raise InputError(
            f"fun cannot be called as fun(x, *args) with args={args!r:.60}: {objection}"
        )
    return chosen


def _objection(fun: Callable[..., Any], count: int, follow_wrapped: bool) -> str | None:
    """Why `fun` cannot take a point and `count` more arguments, if that is known."""
    try:
        signature = inspect.signature(fun, follow_wrapped=follow_wrapped)
    except (TypeError, ValueError):  # some built-in functions have no signature
        return None
    try:
        signature.bind(*range(count + 1))
    except TypeError as error:
        return str(error)
    return None
