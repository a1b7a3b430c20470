"""Where the randomness lies that PPO learns from.

A population averages out what its individuals draw, so their draws hardly move the reward. Shared
exploration shifts all their outputs at once, by an offset and by a slope in their rank.
"""

import torch
from torch import Tensor

from rlyard.families.bbo.search.backbone import Backbone


def rank_patterns(backbone: Backbone) -> Tensor:
    """[episodes, individuals, 2]: a constant, and the rank from -1 to 1."""
    ranks = backbone.costs.argsort(dim=1, stable=True).argsort(1) * (2 / (backbone.size - 1)) - 1
    return torch.stack([torch.ones_like(ranks), ranks], -1)


def offset_and_slope(outputs: Tensor, patterns: Tensor) -> Tensor:
    """The least-squares fit of the outputs to the patterns, which are orthogonal."""
    return patterns.mT @ outputs / patterns.square().sum(1)[..., None]
