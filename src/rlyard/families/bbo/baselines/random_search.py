"""Uniform random points: what any method has to beat."""

from torch import Tensor

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.scoring import score_baseline
from rlyard.families.bbo.search.arena import Arena, Search

POINTS_AT_A_TIME = 100


class Settings(MethodSettings):
    def start(self, arena: Arena) -> Search:
        return _RandomSearch(arena)


class _RandomSearch:
    def __init__(self, arena: Arena) -> None:
        self.arena = arena

    def ask(self) -> Tensor:
        return self.arena.points(POINTS_AT_A_TIME)

    def tell(self, costs: Tensor) -> None:
        """It learns nothing."""


def evaluate(settings: Settings, job: Scoring) -> None:
    score_baseline(settings.start, job)
