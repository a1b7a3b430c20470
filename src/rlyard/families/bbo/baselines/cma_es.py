"""CMA-ES with restarts. pycma runs one episode at a time, on the CPU."""

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.scoring import score
from rlyard.families.bbo.search.arena import Arena, Search
from rlyard.families.bbo.search.cma_es import CmaSettings, RestartingCma


class Settings(MethodSettings, CmaSettings):
    most_seeds: int | None = Field(1, ge=1)
    most_runs: int | None = Field(1, ge=1)

    def start(self, arena: Arena) -> Search:
        return _OneEpisode(self, arena)


class _OneEpisode:
    def __init__(self, settings: Settings, arena: Arena) -> None:
        rng = np.random.default_rng(arena.below(2**24, 2)[0].tolist())
        self.strategy, self.device = RestartingCma(settings, arena.dimension, rng), arena.device

    def ask(self) -> Tensor:
        return torch.as_tensor(self.strategy.ask(), device=self.device)[None]

    def tell(self, costs: Tensor) -> None:
        self.strategy.tell(costs[0].cpu().numpy())


def evaluate(settings: Settings, job: Scoring) -> None:
    score(lambda task: settings.start, job, batch_size=1, most_runs=settings.most_runs)
