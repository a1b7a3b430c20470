"""Loads the functions that params.yaml names in a user's Python file."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from rlyard.contract import InputError
from rlyard.families.bbo.problem.box import Array, Box, tame
from rlyard.families.bbo.problem.calling import costs_of
from rlyard.families.bbo.settings import OwnFunction
from rlyard.files.scripts import run_script


def box_of(settings: OwnFunction) -> Box:
    return Box(*np.array(settings.bounds).T)


def own_objective(file: str, settings: OwnFunction) -> Callable[[Array], Array]:
    """Maps points [n, free variables] in [-1, 1] to finite costs, in units of the scale."""
    fun, box = run_script(Path(file)).get(settings.function), box_of(settings)
    if not callable(fun):
        raise InputError(f"{file}: defines no function named {settings.function}")

    def objective(scaled: Array) -> Array:
        try:
            costs = costs_of(fun, box.points(scaled), (), settings.vectorized)
        except InputError as error:
            raise InputError(f"{file}: {settings.function}: {error}") from None
        with np.errstate(over="ignore"):
            return tame(costs / settings.scale)

    return objective
