"""Distances as the network sees them: in units of each city's own neighbourhood.

That makes a dense cluster, a sparse region and an instance of another size look alike.
"""

from typing import NamedTuple

import torch
from torch import Tensor

NEIGHBOURS = 10
CITY_FEATURES, EDGE_FEATURES = 3 + 3 * NEIGHBOURS, 6


class Geometry(NamedTuple):
    points: Tensor  # (B, n, 2)
    spacing: Tensor  # (B, n, 1): the mean distance to the nearest cities
    distances: Tensor  # (B, n, n): row i is divided by city i's spacing
    neighbours: Tensor  # (B, n, K)

    @classmethod
    def of(cls, points: Tensor) -> "Geometry":
        size = points.shape[1]
        x, y = points.unbind(-1)
        dx, dy = x[:, :, None] - x[:, None], y[:, :, None] - y[:, None]
        distances = dx.square_().addcmul_(dy, dy).sqrt_()
        own = torch.eye(size, device=points.device)
        near, neighbours = distances.add(own, alpha=1e9).topk(
            min(NEIGHBOURS, size - 1), largest=False
        )
        # A small instance repeats its farthest city, so that the features keep their shape.
        ranks = torch.arange(NEIGHBOURS, device=points.device).clamp(max=size - 2)
        spacing = near.mean(-1, keepdim=True) + 1e-5
        return cls(points, spacing, distances / spacing, neighbours[..., ranks])

    def features(self) -> tuple[Tensor, Tensor]:
        """Those of each city, (B, n, F), and of the edges to its neighbours, (B, n, K, F)."""
        length = self.distances.gather(2, self.neighbours)
        offset = (rows(self.points, self.neighbours) - self.points[:, :, None]) / self.spacing[
            ..., None
        ]
        density = (self.spacing * self.points.shape[1] ** 0.5).log()
        cities = torch.cat([3 * (self.points - 0.5), density, offset.flatten(2), length - 1], -1)

        seen_from_there = length * self.spacing / rows(self.spacing, self.neighbours)[..., 0]
        rank = torch.arange(NEIGHBOURS, device=length.device).expand_as(length) / NEIGHBOURS
        edges = [length, seen_from_there.clamp(max=4), (length + 0.05).log(), rank]
        return cities, torch.stack([*edges, *offset.unbind(-1)], dim=-1)


def rows(table: Tensor, index: Tensor) -> Tensor:
    """table[b, index[b, ...]] for a table of shape (B, n, F). Far quicker than gather."""
    batch, size, width = table.shape
    first = torch.arange(0, batch * size, size, device=table.device)
    flat = (index.flatten(1) + first[:, None]).flatten()
    return table.reshape(-1, width).index_select(0, flat).view(*index.shape, width)
