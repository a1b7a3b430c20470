"""The random parts of BBOB instances, from the generator that COCO and ioh use."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Array = NDArray[np.float64]
SECOND_STREAM = 1_000_000
_MODULUS = 2**31 - 1
_TWINS = {4: 3, 18: 17}  # these functions take another's seeds


class Instances:
    """Some instances of one function. Each tensor has a row for each instance."""

    def __init__(self, function: int, ids: Sequence[int], dimension: int, device: str) -> None:
        self.seeds = [_TWINS.get(function, function) + 10_000 * instance for instance in ids]
        self.dimension, self.device = dimension, device
        self.ramp = torch.linspace(0, 1, dimension, dtype=torch.float64, device=device)

    def draw(self, part: Callable[[int, int], Array], stream: int = 0) -> Tensor:
        """Stacks part(seed, dimension). A vector becomes a matrix of one row."""
        parts = [np.atleast_2d(part(seed + stream, self.dimension)) for seed in self.seeds]
        return torch.as_tensor(np.stack(parts), device=self.device)

    def stretch(self, condition: float) -> Tensor:
        """The diagonal of the definitions' matrix Lambda."""
        return condition ** (self.ramp / 2)

    def skew(self, condition: float) -> Tensor:
        """Rotates, stretches and rotates again."""
        return (self.inner_rotation * self.stretch(condition)) @ self.rotation

    @cached_property
    def shift(self) -> Tensor:
        return self.draw(shift)

    @cached_property
    def rotation(self) -> Tensor:
        return self.draw(rotation, SECOND_STREAM)

    @cached_property
    def inner_rotation(self) -> Tensor:
        return self.draw(rotation)

    @cached_property
    def optima(self) -> Tensor:
        return self.draw(_optimum)[:, 0]


def uniform(seed: int, count: int) -> Array:
    """Park and Miller's generator, with Bays and Durham's shuffle."""
    state, table = seed, []
    for _ in range(40):
        state = 16807 * state % _MODULUS
        table.append(state)
    table = table[:7:-1]
    drawn = [table[0]]
    for _ in range(count):
        state = 16807 * state % _MODULUS
        slot = drawn[-1] // 67108865
        drawn.append(table[slot])
        table[slot] = state
    return np.array(drawn[1:]) / _MODULUS


def normal(seed: int, count: int) -> Array:
    radii, angles = uniform(seed, 2 * count).reshape(2, count)
    return np.sqrt(-2 * np.log(radii)) * np.cos(2 * math.pi * angles)


def shift(seed: int, dimension: int) -> Array:
    point = 8 * np.floor(1e4 * uniform(seed, dimension)) / 1e4 - 4
    return np.where(point == 0, -1e-5, point)


@lru_cache(maxsize=4096)
def rotation(seed: int, dimension: int) -> Array:
    """For row vectors. Gram-Schmidt, step by step: QR rounds otherwise, and f16 magnifies that."""
    rows = normal(seed, dimension**2).reshape(dimension, dimension)
    for done, row in enumerate(rows):
        row /= math.sqrt(row @ row)
        rows[done + 1 :] -= np.outer(rows[done + 1 :] @ row, row)
    return rows


def _optimum(seed: int, _: int) -> Array:
    hundredths = np.floor(1e4 * normal(seed, 1) / normal(seed + 1, 1) + 0.5)
    return np.clip(hundredths / 100, -1000, 1000)
