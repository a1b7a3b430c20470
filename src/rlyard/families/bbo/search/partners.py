"""Draws the members that a mutation combines, as indices into a population's pool."""

from collections.abc import Collection

import torch
from torch import Tensor

from rlyard.families.bbo.search.episodes import EpisodeBatch

NEIGHBOURS = ("near1", "near2", "near3")


def random_partners(
    batch: EpisodeBatch, size: int, archived: Tensor, names: Collection[str]
) -> dict[str, Tensor]:
    """x; r1 to r5 from the others, all distinct; a1 and a2 from those after r1, or the archive.

    The population sits round a shuffled ring, and each takes its partners from the seats after it.
    """
    ring = batch.permutation(size)
    seats, ring = ring.argsort(), ring.repeat(2)
    partners = {"x": batch.arange(size).expand(batch.episodes, -1)}
    for step in range(1, 6):
        if f"r{step}" in names:
            partners[f"r{step}"] = ring[seats + step].expand(batch.episodes, -1)

    def from_pool(steps: Tensor) -> Tensor:
        return torch.where(steps < size, ring.take(seats + steps.clamp_max(size)), steps)

    if "a1" in names:
        first = 2 + batch.below(size + archived - 2, size)
        partners["a1"] = from_pool(first)
        if "a2" in names:
            second = 2 + batch.below(size + archived - 3, size)
            partners["a2"] = from_pool(second + (second >= first))
    return partners


def elite(batch: EpisodeBatch, order: Tensor, shares: Tensor) -> Tensor:
    """A random one of the best `shares` of the population, or of the best two."""
    size = order.shape[1]
    return order.gather(1, batch.below((shares * size).floor_().clamp_min_(2), size))


def distances(points: Tensor, others: Tensor) -> Tensor:
    """From each point to each of the others, in units of the others' spread.

    They are centred and scaled first, so that single precision serves a converged population too.
    """
    centre = others.mean(1, keepdim=True)
    spread = (others - centre).abs().amax((1, 2), keepdim=True).clamp_min(1e-17)
    ours, theirs = (((part - centre) / spread).float() for part in (points, others))
    squared = ours.square().sum(-1, keepdim=True) + theirs.square().sum(-1)[:, None]
    return squared.baddbmm_(ours, theirs.mT, alpha=-2).clamp_min_(0).sqrt_()


def near_partners(batch: EpisodeBatch, apart: Tensor, users: Tensor) -> dict[str, Tensor]:
    """Three distinct others for each user, drawn with weight 1 - distance / sum of distances."""
    episodes, individuals = users.nonzero(as_tuple=True)
    lines = apart[episodes, individuals]
    weights = (1 - lines / lines.sum(-1, keepdim=True).clamp_min(1e-30)).clamp_min_(1e-9)
    weights.scatter_(1, individuals[:, None], 0)
    picks = batch.counters(apart.shape[1], len(NEIGHBOURS))
    picks[episodes, individuals] = weights.multinomial(len(NEIGHBOURS), generator=batch.generator)
    return dict(zip(NEIGHBOURS, picks.unbind(-1), strict=True))


def local_best(apart: Tensor, costs: Tensor, users: Tensor) -> Tensor:
    """For each user, the best of itself and its nearest tenth of the population."""
    episodes, individuals = users.nonzero(as_tuple=True)
    lines = apart[episodes, individuals].scatter_(1, individuals[:, None], -1)
    nearest = lines.topk(costs.shape[1] // 10 + 1, largest=False, sorted=False).indices
    winners = costs[episodes[:, None], nearest].argmin(1, keepdim=True)
    picks = torch.zeros_like(costs, dtype=torch.long)
    picks[episodes, individuals] = nearest.gather(1, winners)[:, 0]
    return picks
