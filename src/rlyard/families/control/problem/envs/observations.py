"""Checks what an environment shows, and brings it to one of three forms: a state's number, a
vector of floats, or an image with its channels last."""

import math
import operator
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces, wrappers

from rlyard.contract import InputError

Env = gym.Env[Any, Any]
MOST_STATES = 100_000  # that are numbered


class Misfit(Exception):
    """An observation does not belong to its space. The text goes on from "which"."""


def copier(space: spaces.Space[Any]) -> Callable[[Any], Any]:
    """A function that checks an observation and returns a copy, as environments reuse arrays."""
    if isinstance(space, spaces.Discrete):
        return partial(_state, range(int(space.start), int(space.start + space.n)))
    if isinstance(space, spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary):
        return partial(_array, space)
    if isinstance(space, spaces.Tuple):
        return partial(_tuple, [copier(part) for part in space])
    if isinstance(space, spaces.Dict):
        return partial(_dict, {key: copier(part) for key, part in space.items()})
    if isinstance(space, spaces.Text | spaces.OneOf) and space.is_np_flattenable:
        return partial(_other, space)
    raise InputError(f"its observations hold {space}, which has no fixed size")


def plain_observations(env: Env, frames: int) -> Env:
    space = env.observation_space
    parts = list(space) if isinstance(space, spaces.Tuple) else [space]
    counted = [part for part in parts if isinstance(part, spaces.Discrete)]
    sizes, starts = [int(part.n) for part in counted], [part.start for part in counted]
    if counted == parts and frames == 1 and math.prod(sizes) <= MOST_STATES:
        if parts == [space] and starts == [0]:
            return env
        return wrappers.TransformObservation(
            env,
            lambda seen: int(np.ravel_multi_index(tuple(np.subtract(seen, starts)), sizes)),
            spaces.Discrete(math.prod(sizes)),
        )
    if isinstance(space, spaces.Box) and len(space.shape) == 3:
        return env
    if not isinstance(space, spaces.Box) and spaces.flatdim(space) > MOST_STATES:
        raise InputError(f"its observations are {space}, which needs over {MOST_STATES:,} inputs")
    if not (isinstance(space, spaces.Box) and len(space.shape) == 1):
        env = wrappers.FlattenObservation(env)
    flat: Any = env.observation_space
    if flat.dtype == np.float32:
        return env
    with np.errstate(over="ignore"):
        floats = spaces.Box(flat.low.astype(np.float32), flat.high.astype(np.float32))
    return wrappers.TransformObservation(env, lambda seen: seen.astype(np.float32), floats)


def _state(states: range, seen: Any) -> int:
    try:
        state = int(seen) if isinstance(seen, np.bool_) else operator.index(seen)
    except TypeError:
        raise Misfit("is no whole number") from None
    if state not in states:
        raise Misfit("is out of range")
    return state


def _array(space: Any, seen: Any) -> Any:
    """A Box's bounds are not held to: many environments give them only roughly."""
    try:
        array = np.array(seen)
    except (ValueError, TypeError, RuntimeError):
        raise Misfit("is no array of numbers") from None
    if array.dtype.kind not in "biuf":
        raise Misfit("is no array of numbers")
    if array.shape != space.shape:
        raise Misfit(f"has the shape {array.shape}")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise Misfit("holds NaN or an infinity")
    if array.dtype not in (np.float32, np.uint8) and (np.abs(array) > _LARGEST).any():
        raise Misfit("holds a number too large for float32")
    if array.dtype != space.dtype:
        with np.errstate(invalid="ignore"):
            given, array = array, array.astype(space.dtype)
        if array.dtype.kind != "f" and (array != given).any():
            raise Misfit(f"holds a number that is no {space.dtype}")
    if not isinstance(space, spaces.Box) and array not in space:
        raise Misfit("is out of range")
    return array


_LARGEST = np.finfo(np.float32).max


def _tuple(copiers: list[Callable[[Any], Any]], seen: Any) -> tuple[Any, ...]:
    is_sequence = isinstance(seen, tuple | list) or np.ndim(seen) > 0
    if not is_sequence or len(seen) != len(copiers):
        raise Misfit(f"is no tuple of {len(copiers)}")
    return tuple(copy(part) for copy, part in zip(copiers, seen, strict=True))


def _dict(copiers: dict[str, Callable[[Any], Any]], seen: Any) -> dict[str, Any]:
    if not isinstance(seen, Mapping) or seen.keys() != copiers.keys():
        raise Misfit(f"is no dict with the keys {', '.join(map(str, copiers))}")
    return {key: copy(seen[key]) for key, copy in copiers.items()}


def _other(space: spaces.Space[Any], seen: Any) -> Any:
    if seen not in space:
        raise Misfit("is out of range")
    return deepcopy(seen)
