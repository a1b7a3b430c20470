"""Runs a batched search on one problem whose points and costs are NumPy arrays."""

from collections.abc import Callable

import numpy as np
import torch

from rlyard.families.bbo.problems.box import Array
from rlyard.families.bbo.search.episodes import BatchedSearch, EpisodeBatch


class OneEpisode:
    """On the CPU, since one episode cannot fill a GPU."""

    def __init__(
        self,
        start: Callable[[EpisodeBatch], BatchedSearch],
        dimension: int,
        budget: int,
        rng: np.random.Generator,
    ) -> None:
        generator = torch.Generator().manual_seed(int(rng.integers(2**63)))
        with torch.inference_mode():
            batch = EpisodeBatch(
                episodes=1, dimension=dimension, budget=budget, generator=generator
            )
            self.search = start(batch)

    @torch.inference_mode()
    def ask(self) -> Array:
        return self.search.ask()[0].numpy()

    @torch.inference_mode()
    def tell(self, costs: Array) -> None:
        self.search.tell(torch.from_numpy(costs)[None])
