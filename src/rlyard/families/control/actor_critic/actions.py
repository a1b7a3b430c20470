"""How a network's outputs become chances of actions: normal for a Box, and else by softmax.

A draw is an action as the network sees it, before any scaling and clipping.
"""

import math
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from torch import Tensor, nn

from rlyard.families.control.envs.actions import choice_counts

WIDEST_BOUND = 1e9  # a wider one says only that there is none
FORBIDDEN = -1e30  # a logit; -inf would make the entropy NaN


class Continuous(nn.Module):
    """Independent normal draws, of which -1 and 1 stand for the bounds."""

    def __init__(self, space: spaces.Box, spread: float) -> None:
        super().__init__()
        self.space, self.outputs = space, space.shape[0]
        self.log_spread = nn.Parameter(torch.full((self.outputs,), math.log(spread)))
        low, high = space.low.astype(float), space.high.astype(float)
        is_bounded = (low > -WIDEST_BOUND) & (high < WIDEST_BOUND)
        nearest_to_zero = np.clip(0, low + 1, high - 1)
        low = np.where(is_bounded, low, nearest_to_zero - 1)
        high = np.where(is_bounded, high, nearest_to_zero + 1)
        self.centre, self.radius = (high + low) / 2, (high - low) / 2

    def likeliest(self, outputs: Tensor) -> Tensor:
        return outputs

    def sample(self, outputs: Tensor, rng: np.random.Generator) -> Tensor:
        noise = torch.from_numpy(rng.standard_normal(outputs.shape, np.float32))
        return outputs + self.log_spread.exp() * noise.to(outputs.device)

    def log_chances(self, outputs: Tensor, draws: Tensor) -> Tensor:
        """Up to a constant, as is the entropy."""
        errors = (draws - outputs) / self.log_spread.exp()
        return -(0.5 * errors.square() + self.log_spread).sum(1)

    def entropy(self, outputs: Tensor) -> Tensor:
        return self.log_spread.sum()

    def as_actions(self, draws: Tensor) -> NDArray[Any]:
        actions = self.centre + self.radius * draws.cpu().numpy()
        return np.asarray(actions.clip(self.space.low, self.space.high), self.space.dtype)


class Choices(nn.Module):
    """One softmax for each choice in an action. The outputs hold each choice's logits in turn."""

    places: Tensor
    is_padding: Tensor

    def __init__(self, space: spaces.Space[Any]) -> None:
        super().__init__()
        counts = np.array(choice_counts(space))
        self.is_single, self.outputs = isinstance(space, spaces.Discrete), int(counts.sum())
        is_option = np.arange(counts.max()) < counts[:, None]
        places = is_option.cumsum().reshape(is_option.shape) - 1
        self.register_buffer("places", torch.from_numpy(places), persistent=False)
        self.register_buffer("is_padding", torch.from_numpy(~is_option), persistent=False)

    def likeliest(self, outputs: Tensor) -> Tensor:
        return self._logits(outputs).argmax(2)

    def sample(self, outputs: Tensor, rng: np.random.Generator) -> Tensor:
        noise = torch.from_numpy(rng.gumbel(size=outputs.shape).astype(np.float32))
        return self.likeliest(outputs + noise.to(outputs.device))

    def log_chances(self, outputs: Tensor, draws: Tensor) -> Tensor:
        return self._logits(outputs).log_softmax(2).gather(2, draws[..., None]).sum((1, 2))

    def entropy(self, outputs: Tensor) -> Tensor:
        log_chances = self._logits(outputs).log_softmax(2)
        return -(log_chances.exp() * log_chances).sum((1, 2)).mean()

    def as_actions(self, draws: Tensor) -> NDArray[Any]:
        return (draws[:, 0] if self.is_single else draws).cpu().numpy()

    def _logits(self, outputs: Tensor) -> Tensor:
        """[samples, choices, options]"""
        if self.is_single:
            return outputs[:, None]
        return outputs[:, self.places].masked_fill(self.is_padding, FORBIDDEN)
