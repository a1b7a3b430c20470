"""CMA-ES with restarts. pycma runs one episode at a time, on the CPU."""

from functools import partial

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.problem.protocol import Solver
from rlyard.families.bbo.search.batched import BatchedSolver
from rlyard.families.bbo.search.cma_es import CmaSettings, RestartingCma
from rlyard.families.bbo.search.episodes import EpisodeBatch


class Settings(MethodSettings, CmaSettings):
    most_seeds: int | None = Field(1, ge=1)
    """It runs for no more of the seeds than this; null runs them all."""
    most_runs: int | None = Field(1, ge=1)
    """It makes no more of evaluation.runs than this; null makes them all."""


class _OneEpisode:
    def __init__(self, settings: Settings, batch: EpisodeBatch) -> None:
        rng = np.random.default_rng(batch.below(2**24, 2)[0].tolist())
        self.strategy, self.device = RestartingCma(settings, batch.dimension, rng), batch.device

    def ask(self) -> Tensor:
        return torch.as_tensor(self.strategy.ask(), device=self.device)[None]

    def tell(self, costs: Tensor) -> None:
        self.strategy.tell(costs[0].cpu().numpy())


def solver(settings: Settings, job: Scoring) -> Solver:
    return BatchedSolver(partial(_OneEpisode, settings), batch_size=1, most_runs=settings.most_runs)
