"""Puts the population optimisers, which run many episodes at once in torch, behind ask and tell."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import torch

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.problem.protocol import InBounds, Joinable, Problem, Search
from rlyard.families.bbo.search.episodes import BatchedSearch, EpisodeBatch

Start = Callable[[EpisodeBatch], BatchedSearch]


class ManyEpisodes:
    """Takes and gives NumPy arrays in [-1, 1]^D, which lead with the axis of episodes."""

    def __init__(
        self,
        start: Start,
        dimension: int,
        budget: int,
        rng: np.random.Generator,
        episodes: int = 1,
        device: str = "cpu",
    ) -> None:
        self.device = device
        generator = torch.Generator(device).manual_seed(int(rng.integers(2**63)))
        with torch.inference_mode():
            batch = EpisodeBatch(
                episodes=episodes, dimension=dimension, budget=budget, generator=generator
            )
            self.search = start(batch)

    @torch.inference_mode()
    def ask(self) -> Array:
        return self.search.ask().cpu().numpy()

    @torch.inference_mode()
    def tell(self, costs: Array) -> None:
        self.search.tell(torch.from_numpy(costs).to(self.device))

    def choices(self) -> dict[str, Array]:
        return self.search.choices()  # type: ignore[attr-defined]


class OneEpisode(ManyEpisodes):
    """Leaves that axis out. It is for the CPU, since one episode cannot fill a GPU."""

    def ask(self) -> Array:
        return super().ask()[0]

    def tell(self, costs: Array) -> None:
        super().tell(costs[None])


class PopulationSearch(Joinable):
    """A search of one problem, which starts only once it is asked or joined."""

    def __init__(self, start: Start, problem: Problem) -> None:
        self.start, self.problem = start, problem

    def ask(self) -> Array:
        return self._alone.ask()

    def tell(self, costs: Array) -> None:
        self._alone.tell(costs)

    def joined(self, searches: Sequence[object], device: str) -> Search | None:
        """All the episodes draw from this problem's generator."""
        for search in searches:
            # Any further attribute shows that a wrapper has begun the search, or changed it.
            if type(search) is not PopulationSearch or vars(search).keys() != {"start", "problem"}:
                return None
            if search.start is not self.start:
                return None
        first = self.problem
        size = first.dimension, first.budget
        return InBounds(
            ManyEpisodes(self.start, *size, first.generator, len(searches), device), first
        )

    @cached_property
    def _alone(self) -> InBounds:
        problem = self.problem
        episode = OneEpisode(self.start, problem.dimension, problem.budget, problem.generator)
        return InBounds(episode, problem)
