"""Loads the functions that params.yaml names in a user's Python file."""

import hashlib
import runpy
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rlyard.contract import InputError
from rlyard.families.bbo.problems.box import Array, Box, tame
from rlyard.families.bbo.problems.calling import costs_of
from rlyard.families.bbo.settings import OwnFunction


def file_digest(file: str) -> str:
    if not Path(file).is_file():
        raise InputError(f"{file}: no such file; own_file should name a Python file")
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def box_of(settings: OwnFunction) -> Box:
    return Box(*np.array(settings.bounds).T)


def own_objective(file: str, settings: OwnFunction) -> Callable[[Array], Array]:
    """Maps points [n, free variables] in [-1, 1] to finite costs, in units of the scale."""
    fun, box = _definitions(file).get(settings.function), box_of(settings)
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


@cache
def _definitions(file: str) -> dict[str, Any]:
    sys.path.append(str(Path(file).resolve().parent))  # a script can import its neighbours
    try:
        return runpy.run_path(file)
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}") from None
