"""Evaluates an instance: of a compiled suite, or of a function in a user's Python file."""

import hashlib
from functools import lru_cache
from pathlib import Path

import numpy as np

from rlyard.contract import InputError
from rlyard.families.bbo.problem.bbob import bbob_error
from rlyard.families.bbo.problem.bbob_instances import bbob_landscape
from rlyard.families.bbo.problem.box import Array, Box, tame
from rlyard.families.bbo.problem.calling import costs_of
from rlyard.families.bbo.problem.catalogue import FunctionInstance
from rlyard.families.bbo.problem.cec import cec_error, cec_landscape
from rlyard.families.bbo.problem.generated import generated_error
from rlyard.families.bbo.problem.kernels import BBOB, CEC, Landscape, kernel
from rlyard.families.bbo.settings import OwnFunction
from rlyard.files.scripts import run_script

LARGEST_OFFSET = 1000  # as of BBOB's optima


def stream(seed: int, purpose: str) -> int:
    """The seed of a random stream that serves this purpose alone."""
    return int.from_bytes(hashlib.sha256(f"{seed} {purpose}".encode()).digest()[:7])


@lru_cache(maxsize=8192)
def landscape(suite: str, number: int, instance: int, dimension: int) -> Landscape:
    if suite == "bbob":
        return bbob_landscape(number, instance, dimension)
    # Without an offset, a solver would know that the least value is always 0.
    generator = np.random.default_rng(stream(instance, f"cec{number}"))
    offset = generator.uniform(-LARGEST_OFFSET, LARGEST_OFFSET)
    return cec_landscape(number, instance, dimension, offset)


@kernel
def fill_errors(land: Landscape, points: Array, errors: Array, work: Array) -> float:
    """Evaluates a point for each entry of `errors`, and returns the least. `work` is [2, D]."""
    least = np.inf
    for k in range(len(errors)):
        if land.suite == BBOB:
            errors[k] = bbob_error(land, points[k], work[0], work[1])
        elif land.suite == CEC:
            errors[k] = cec_error(land, points[k], work[0], work[1])
        else:
            errors[k] = generated_error(land, points[k], work[0], work[1])
        least = min(least, errors[k])
    return least


class SuiteCosts:
    """A compiled function."""

    def __init__(self, land: Landscape) -> None:
        self.land, self.optimum = land, land.optimum
        upper = np.full(land.dimension, land.half_width)
        self.box = Box(-upper, upper)
        self._work = np.empty((2, land.dimension))

    def evaluate(self, points: Array, errors: Array) -> tuple[Array, float]:
        """Fills in the errors of points [n, D], and returns their costs and the least error."""
        least = fill_errors(self.land, points, errors, self._work)
        return errors + self.optimum, least


class OwnCosts:
    """A user's function, on its free variables. Its costs are finite, in units of its scale."""

    def __init__(self, file: str, settings: OwnFunction, optimum: float = 0.0) -> None:
        self.file, self.settings, self.optimum = file, settings, optimum
        function = run_script(Path(file)).get(settings.function)
        if not callable(function):
            raise InputError(f"{file}: defines no function named {settings.function}")
        self._function = function
        self._lower, upper = np.array(settings.bounds, dtype=np.float64).T
        self._free = self._lower < upper
        self.box = Box(self._lower[self._free], upper[self._free])

    def __call__(self, points: Array) -> Array:
        whole = np.tile(self._lower, (len(points), 1))
        whole[:, self._free] = points
        try:
            costs = costs_of(self._function, whole, (), self.settings.vectorized)
        except InputError as error:
            raise InputError(f"{self.file}: {self.settings.function}: {error}") from None
        with np.errstate(over="ignore"):
            return tame(costs / self.settings.scale)

    def evaluate(self, points: Array, errors: Array) -> tuple[Array, float]:
        costs = self(points)
        errors[:] = costs - self.optimum
        return costs, errors.min()


def cost_function(case: FunctionInstance) -> SuiteCosts | OwnCosts:
    function = case.function
    if function.own:
        return OwnCosts(function.own.file, function.own.settings, function.own.reference)
    return SuiteCosts(landscape(function.suite, function.number, case.instance, function.dimension))
