"""The problems of minimize.py, and a count of evaluations that no method can touch.

Every method is given the error: the cost less the known optimum.
"""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import ioh
import numpy as np
from minimize_formulae import APPLIED, SMOOTH

SOLVED = 1e-8


class Case(NamedTuple):
    family: str  # bbob, cec, applied or smooth
    name: str
    dimension: int
    budget: int
    instance: int  # also the seed


class Finished(BaseException):
    """The budget is spent, or the problem solved. No method catches a BaseException."""


class Counted:
    def __init__(self, error: Callable[[Any], float], budget: int) -> None:
        self.error, self.budget, self.used, self.best = error, budget, 0, math.inf
        self.improvements: list[tuple[int, float]] = []

    def __call__(self, x: Any) -> float:
        error = float(self.error(x))
        self.used += 1
        if error < self.best:
            self.best = error
            self.improvements.append((self.used, error))
        if self.used == self.budget or error <= SOLVED:
            raise Finished
        return error


def cec_error(case: Case) -> Callable[[Any], float]:
    """A test instance of the study. Nevergrad's Python has no rlyard, so the imports are here."""
    from rlyard.families.bbo.problem.cec import cec_landscape
    from rlyard.families.bbo.problem.functions import fill_errors

    landscape = cec_landscape(int(case.name[3:]), case.instance, case.dimension, 0.0)
    errors, work = np.empty(1), np.empty((2, case.dimension))

    def error(x: Any) -> float:
        fill_errors(landscape, np.array([x], np.float64), errors, work)
        return errors[0]

    error(np.zeros(case.dimension))  # so that no method is timed while it compiles
    return error


def problem_of(case: Case) -> tuple[Callable[[Any], float], np.ndarray]:
    """The error function, and a row of bounds for each variable."""
    if case.family == "bbob":
        problem = ioh.get_problem(int(case.name[1:]), case.instance, case.dimension)
        optimum = problem.optimum.y
        return lambda x: problem(x) - optimum, np.array([(-5.0, 5.0)] * case.dimension)
    if case.family == "cec":
        return cec_error(case), np.array([(-100.0, 100.0)] * case.dimension)
    error, bounds = APPLIED[case.name] if case.family == "applied" else SMOOTH[case.name][1:]
    return error, np.array(bounds, dtype=float)


def run_case(method: Callable[..., Any], case: Case) -> dict[str, Any]:
    """A method that ends early is started again, on what is left of the budget."""
    error, bounds = problem_of(case)
    counted = Counted(error, case.budget)
    rng = np.random.default_rng([case.instance, *case.name.encode()])
    started = time.process_time()
    with suppress(Finished), np.errstate(all="ignore"):
        while True:
            method(counted, bounds, case.budget - counted.used, int(rng.integers(1, 2**31)))
    seconds = time.process_time() - started
    return {"improvements": counted.improvements, "used": counted.used, "seconds": seconds}
