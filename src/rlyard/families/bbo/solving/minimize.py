"""rlyard.minimize, and rlyard.Minimizer for those who run the evaluations themselves."""

import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import OptimizeResult

from rlyard.contract import InputError
from rlyard.families.bbo.problems.box import Array, tame
from rlyard.families.bbo.problems.calling import as_costs, costs_of
from rlyard.families.bbo.solving.arguments import (
    Seed,
    checked_box,
    checked_budget,
    checked_generator,
)
from rlyard.families.bbo.solving.methods import start_method


class Minimizer:
    """Ask for points, evaluate them anywhere, and tell their costs, until `done`.

    The arguments are those of `minimize`.
    """

    def __init__(
        self,
        bounds: Any,
        *,
        budget: int,
        method: str | None = None,
        weights: str | os.PathLike[str] | None = None,
        seed: Seed = 0,
    ) -> None:
        self._box, budget = checked_box(bounds), checked_budget(budget)
        self._budget = budget if self._box.dimension else 1
        self._method, self._search = start_method(
            method,
            None if weights is None else Path(weights),
            max(1, self._box.dimension),
            budget,
            checked_generator(seed),
        )
        self._asked: Array | None = None
        self._best: Array | None = None
        self._lowest, self._used, self._generations = np.inf, 0, 0

    @property
    def done(self) -> bool:
        """Whether the budget is spent."""
        return self._used == self._budget

    def ask(self) -> Array:
        """The next points, one in each row. They stay the same until their costs are told."""
        if self.done:
            raise InputError(f"the budget of {self._budget} evaluations is spent; see .result")
        if self._asked is None:
            scaled = self._search.ask()[: self._budget - self._used, : self._box.dimension]
            self._asked = self._box.points(scaled)
        return self._asked.copy()

    def tell(self, costs: ArrayLike) -> None:
        """The costs of the points asked, in their order. Give NaN for a failed evaluation."""
        if self._asked is None:
            raise InputError("tell() needs points from ask() that have not been told yet")
        values = as_costs(costs, len(self._asked), "tell() got")
        values[~np.isfinite(values)] = np.inf
        if self._best is None or values.min() < self._lowest:
            self._best, self._lowest = self._asked[values.argmin()], float(values.min())
        self._asked, self._used = None, self._used + len(values)
        self._generations += 1
        if not self.done:
            self._search.tell(tame(values))

    @property
    def result(self) -> OptimizeResult:
        """The best point so far."""
        if self._best is None:
            raise InputError("there is no result until some costs have been told")
        if self._lowest == np.inf:
            status, message = 2, "No evaluation gave a finite value."
        elif not self.done:
            status, message = 1, "Stopped before the budget was spent."
        else:
            status = 0
            message = "The budget is spent." if self._box.dimension else "Every variable is fixed."
        return OptimizeResult(
            x=self._best.copy(),
            fun=self._lowest,
            nfev=self._used,
            nit=self._generations,
            success=status == 0,
            status=status,
            message=message,
            method=self._method,
        )


def minimize(
    fun: Callable[..., Any],
    bounds: Any,
    *,
    budget: int,
    method: str | None = None,
    weights: str | os.PathLike[str] | None = None,
    seed: Seed = 0,
    vectorized: bool = False,
    args: Any = (),
    callback: Callable[..., Any] | None = None,
) -> OptimizeResult:
    """Minimises fun(x, *args) within the bounds, in at most `budget` evaluations.

    bounds      a (lower, upper) pair for each variable, or a scipy.optimize.Bounds
    method      cma_then_shade (the default), cma_es, l_shade, shade, de, pso, dms_pso,
                random_search, or an agent: rlde_afl, gleet_pso or gleet_dms_pso
    weights     an agent's weights file from a study, in place of the shipped one
    seed        the same seed gives the same points; None takes a fresh one
    vectorized  as in SciPy, fun then gets an array [variables, points] and returns [points]
    callback    called after each generation, as callback(intermediate_result) or callback(x);
                it ends the search by returning True or raising StopIteration

    NaN and infinite costs count as worst. Bad arguments raise a ValueError.
    """
    if not callable(fun):
        raise InputError(f"fun should be a function; got {fun!r:.60}")
    if callback is not None and not callable(callback):
        raise InputError(f"callback should be a function or None; got {callback!r:.60}")
    args = args if isinstance(args, tuple) else (args,)
    minimizer = Minimizer(bounds, budget=budget, method=method, weights=weights, seed=seed)
    wants_to_stop = None if callback is None else _as_scipy_calls(callback, budget)
    while not minimizer.done:
        minimizer.tell(costs_of(fun, minimizer.ask(), args, vectorized))
        if wants_to_stop and wants_to_stop(minimizer.result):
            break
    return minimizer.result


def _as_scipy_calls(callback: Callable[..., Any], budget: int) -> Callable[[OptimizeResult], bool]:
    """SciPy tells the forms of a callback apart by its parameters."""
    try:
        names = dict(inspect.signature(callback).parameters)
    except (TypeError, ValueError):  # some built-in functions have no signature
        names = {}
    required = [p for p in names.values() if p.default is p.empty and p.kind < p.VAR_POSITIONAL]

    def wants_to_stop(result: OptimizeResult) -> bool:
        try:
            if "intermediate_result" in names:
                answer = callback(intermediate_result=result)
            elif "convergence" in names:
                answer = callback(result.x, convergence=result.nfev / budget)
            else:
                answer = callback(*(result.x, result.nfev / budget)[: max(1, len(required))])
        except StopIteration:
            return True
        return isinstance(answer, bool | np.bool_) and bool(answer)

    return wants_to_stop
