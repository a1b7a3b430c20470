"""Tells whether a checkpoint's costs came from the function that is now to be minimised."""

import hashlib
import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.solving.journal import Journal

DEEPEST = 12


def fingerprint(value: Any) -> str:
    """A hash of code and of the data within its reach. What cannot be read counts as changed."""
    digest = hashlib.sha256()
    for piece in _pieces(value, DEEPEST, {}):
        digest.update(piece if isinstance(piece, bytes) else ascii(piece).encode())
    return digest.hexdigest()[:16]


def check_function(journal: Journal, cost_of: Callable[[Array], float]) -> None:
    """For a function that looks changed. It may only have been mended, so its answer decides."""
    best = min(journal.entries.values(), key=lambda entry: entry.cost, default=None)
    if best is None or best.cost == math.inf:
        return
    cost = cost_of(np.array(best.x))
    if math.isclose(cost, best.cost, rel_tol=1e-9):
        return
    if math.isclose(cost, cost_of(np.array(best.x)), rel_tol=1e-12):
        raise journal.refusal(
            f"not the same fun or args (its best point cost {best.cost}, and now costs {cost})"
        )
    warnings.warn(
        f"{journal.path}: fun or args seem changed, and the costs are too noisy to confirm that."
        " Resuming with the recorded costs",
        stacklevel=5,
    )


def _pieces(value: Any, depth: int, seen: dict[int, Any]) -> Iterator[Any]:
    if isinstance(value, str | bytes | int | float | None | np.generic):
        yield value
        return
    yield type(value).__name__
    if not depth or id(value) in seen:
        return
    seen[id(value)] = value  # which also keeps its id from being used again
    for part in _parts(value):
        yield from _pieces(part, depth - 1, seen)


def _parts(value: Any) -> list[Any]:
    if isinstance(value, ModuleType):
        return [value.__name__]
    if isinstance(value, FunctionType):
        named = [value.__globals__.get(name) for name in _names(value.__code__)]
        cells = [cell.cell_contents for cell in value.__closure__ or () if _is_filled(cell)]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *cells, *named]
    if isinstance(value, CodeType):
        return [value.co_code, *value.co_names, *value.co_consts]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, Mapping):
        return [part for item in value.items() for part in item]
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, type):
        return [value.__name__, *(v for k, v in vars(value).items() if _is_content(k))]
    if hasattr(type(value), "__array__"):
        try:
            array = np.asarray(value)
            return [*array.shape, array.tolist() if array.dtype == object else array.tobytes()]
        except (TypeError, ValueError, RuntimeError):  # such as a tensor on a GPU
            pass
    if attributes := getattr(value, "__dict__", None):
        return [type(value), attributes]
    return [repr(value)]


def _is_content(name: str) -> bool:
    return name == "__call__" or not name.startswith(("__", "_abc"))


def _names(code: CodeType) -> list[str]:
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return [*code.co_names, *(name for one in inner for name in _names(one))]


def _is_filled(cell: Any) -> bool:
    try:
        cell.cell_contents  # noqa: B018
    except ValueError:
        return False
    return True
