"""A running mean and spread, which spare a task's author from scaling observations and rewards."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

SMALLEST_SPREAD = 1e-4


class Moments(nn.Module):
    mean: Tensor
    spread: Tensor
    batches: Tensor

    def __init__(self, shape: Sequence[int], memory: float) -> None:
        """`memory` is about how many of the latest batches count."""
        super().__init__()
        self.memory = memory
        self.register_buffer("mean", torch.zeros(tuple(shape)))
        self.register_buffer("spread", torch.ones(tuple(shape)))
        self.register_buffer("batches", torch.zeros((), dtype=torch.int64))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean) / self.spread

    def add(self, batch: Tensor) -> None:
        self.batches += 1
        share = 1 / min(int(self.batches), self.memory)
        shift = batch.mean(0) - self.mean
        earlier = self.spread.square() + share * shift.square()
        variance = (1 - share) * earlier + share * batch.var(0, correction=0)
        self.mean += share * shift
        self.spread.copy_(variance.sqrt().clamp_min(SMALLEST_SPREAD))
