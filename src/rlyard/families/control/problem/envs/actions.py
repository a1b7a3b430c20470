"""Brings an environment's actions to one of three forms: Discrete, a flat MultiDiscrete, or a flat
Box. Choices count from 0."""

from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces, wrappers
from numpy.typing import NDArray

from rlyard.contract import InputError

Env = gym.Env[Any, Any]
_CHOICES = (spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)


def plain_actions(env: Env) -> Env:
    """Numbers outside a Box are clipped to it."""
    space = env.action_space
    if isinstance(space, spaces.Discrete):
        if not (start := int(space.start)):
            return env
        return wrappers.TransformAction(env, lambda a: a + start, spaces.Discrete(space.n))
    parts, plain = list(_parts(space)), None
    if parts and all(isinstance(part, _CHOICES) for part in parts):
        plain = spaces.MultiDiscrete(np.concatenate([_counts(part) for part in parts]))
    elif parts and all(isinstance(part, spaces.Box) and part.dtype.kind == "f" for part in parts):
        low = np.concatenate([part.low.ravel() for part in parts], dtype=np.float32)
        high = np.concatenate([part.high.ravel() for part in parts], dtype=np.float32)
        return wrappers.TransformAction(env, lambda a: _refold(space, a), spaces.Box(low, high))
    if plain is None:
        cause = "they should be all choices (Discrete, MultiDiscrete, MultiBinary) or all floats"
        raise InputError(f"its actions are {space}; {cause}")
    return wrappers.TransformAction(env, lambda action: _refold(space, action), plain)


def choice_counts(space: spaces.Space[Any]) -> list[int]:
    """How many options each of an action's choices has. A mask has an entry for each option."""
    parts = list(_parts(space))
    if not all(isinstance(part, _CHOICES) for part in parts):
        return []
    return [int(count) for part in parts for count in _counts(part)]


def random_actions(
    space: spaces.Space[Any], count: int, masks: NDArray[np.bool_] | None, rng: np.random.Generator
) -> NDArray[Any]:
    """Uniform among the legal ones, in a plain space. A number with no bound is drawn normally."""
    if isinstance(space, spaces.Box):
        shape, is_bounded = (count, *space.shape), space.bounded_below & space.bounded_above
        low, high = np.where(is_bounded, [space.low, space.high], 0)
        uniform = rng.uniform(low, high, shape)
        return np.where(is_bounded, uniform, rng.normal(size=shape)).clip(space.low, space.high)
    counts = choice_counts(space)
    if masks is None:
        chosen = [rng.integers(options, size=count) for options in counts]
    else:
        draws = np.split(rng.random(masks.shape) + masks, np.cumsum(counts)[:-1], axis=1)
        chosen = [draw.argmax(1) for draw in draws]
    return chosen[0] if isinstance(space, spaces.Discrete) else np.stack(chosen, 1)


def _parts(space: Any) -> Iterator[Any]:
    if isinstance(space, spaces.Tuple | spaces.Dict):
        for part in space.values() if isinstance(space, spaces.Dict) else space:
            yield from _parts(part)
    else:
        yield space


def _counts(part: Any) -> NDArray[Any]:
    if isinstance(part, spaces.MultiBinary):
        return np.full(part.shape, 2).ravel()
    return np.ravel(part.n if isinstance(part, spaces.Discrete) else part.nvec).astype(np.int64)


def _refold(space: Any, action: Any) -> Any:
    """A plain action, in the environment's own form."""
    numbers, taken = np.ravel(action), 0

    def take(part: Any) -> Any:
        nonlocal taken
        if isinstance(part, spaces.Tuple):
            return tuple(take(inner) for inner in part)
        if isinstance(part, spaces.Dict):
            return {key: take(inner) for key, inner in part.items()}
        size = part.low.size if isinstance(part, spaces.Box) else len(_counts(part))
        piece, taken = numbers[taken : taken + size].reshape(part.shape), taken + size
        if isinstance(part, spaces.Box):
            return np.minimum(np.maximum(piece, part.low), part.high).astype(part.dtype)
        piece = piece + getattr(part, "start", 0)
        return int(piece) if isinstance(part, spaces.Discrete) else piece.astype(part.dtype)

    return take(space)
