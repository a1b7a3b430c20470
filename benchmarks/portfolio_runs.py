"""The rows of portfolio.py's tables, and runs on them whose evaluations no method counts itself."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from minimize_formulae import APPLIED, SMOOTH
from scipy import optimize

import rlyard
from rlyard.families.bbo.problem.catalogue import Function, FunctionInstance
from rlyard.families.bbo.problem.checker import play
from rlyard.families.bbo.problem.functions import fill_errors, landscape, stream
from rlyard.families.bbo.problem.protocol import Problem
from rlyard.families.bbo.problem.runs import FINAL_TARGET, Trace
from rlyard.families.bbo.search.portfolio.search import portfolio_solver


class Formula(NamedTuple):
    """A problem of minimize_formulae.py. Its instances are runs from different seeds."""

    name: str
    error: object
    bounds: np.ndarray
    budget: int


def suite(name, numbers, dimension, budget, ids):
    shared = {"suite": name, "dimension": dimension, "budget": budget, "instances": list(ids)}
    functions = [
        Function(task=name if name == "bbob" else f"cec{number}", number=number, **shared)
        for number in numbers
    ]
    return [FunctionInstance(function, instance) for function in functions for instance in ids]


def applied(runs):
    return [
        Formula(f"{name}_i{run}", error, np.array(bounds, float), 2000 * len(bounds))
        for name, (error, bounds) in APPLIED.items()
        for run in range(1, runs + 1)
    ]


def smooth(runs):
    return [
        Formula(f"{name}_i{run}", error, np.array(bounds, float), budget)
        for name, (budget, error, bounds) in SMOOTH.items()
        for run in range(1, runs + 1)
    ]


class Finished(BaseException):
    """The budget is spent, or the problem solved. No method catches a BaseException."""


class Counted:
    def __init__(self, formula):
        self.formula, self.errors = formula, []

    def __call__(self, x):
        self.errors.append(error := float(self.formula.error(x)))
        if len(self.errors) == self.formula.budget or error <= FINAL_TARGET:
            raise Finished
        return error


def steered(new_controller):
    solver = portfolio_solver(new_controller)

    def search(fun, bounds, budget, rng):
        lower, upper = bounds.T
        asked = Problem(
            dimension=len(bounds), lower=lower, upper=upper, budget=budget, generator=rng
        )
        run = solver(asked)
        while True:
            run.tell([fun(point) for point in run.ask()])

    search.solver = solver
    return search


def cma_then_shade(fun, bounds, budget, rng):
    rlyard.minimize(
        fun, bounds, budget=budget, method="cma_then_shade", seed=int(rng.integers(2**31))
    )


def dual_annealing(fun, bounds, budget, rng):
    optimize.dual_annealing(fun, bounds, maxfun=budget, maxiter=budget, rng=rng)


def scores(method, problem, seed):
    """A method that ends early is started again, on what is left of the budget."""
    rng = np.random.default_rng(stream(seed, problem.name))
    if isinstance(problem, FunctionInstance) and hasattr(method, "solver"):
        [run] = next(play(method.solver, [problem], [rng])).runs
        dimension, budget = problem.function.dimension, problem.function.budget
    else:
        counted = Counted(
            _as_formula(problem) if isinstance(problem, FunctionInstance) else problem
        )
        bounds, budget = counted.formula.bounds, counted.formula.budget
        with suppress(Finished), np.errstate(all="ignore"):
            while True:
                method(counted, bounds, budget - len(counted.errors), rng)
        run, dimension = Trace.from_errors(np.array(counted.errors)), len(bounds)
    return {"share": run.targets_reached, "area": run.area(dimension, budget)}


def _as_formula(case):
    function = case.function
    land = landscape(function.suite, function.number, case.instance, function.dimension)
    errors, work = np.empty(1), np.empty((2, function.dimension))

    def error(x):
        fill_errors(land, land.half_width * x[None], errors, work)
        return errors[0]

    return Formula(case.name, error, np.array([(-1.0, 1.0)] * function.dimension), function.budget)
