"""Uniform random points: what any method has to beat."""

from torch import Tensor

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.problem.protocol import Solver
from rlyard.families.bbo.search.batched import BatchedSolver
from rlyard.families.bbo.search.episodes import EpisodeBatch

POINTS_AT_A_TIME = 100


class Settings(MethodSettings):
    """It has none of its own."""


class RandomSearch:
    def __init__(self, batch: EpisodeBatch) -> None:
        self.batch = batch

    def ask(self) -> Tensor:
        return self.batch.points(POINTS_AT_A_TIME)

    def tell(self, costs: Tensor) -> None:
        """It learns nothing."""


def solver(settings: Settings, job: Scoring) -> Solver:
    return BatchedSolver(RandomSearch)
