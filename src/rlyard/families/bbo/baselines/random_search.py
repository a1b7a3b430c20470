"""Uniform random points: what any method has to beat."""

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.problem.box import Array, Box
from rlyard.families.bbo.problem.protocol import Problem, Solver

POINTS_AT_A_TIME = 100


class Settings(MethodSettings):
    """It has none of its own."""


class RandomSearch:
    def __init__(self, problem: Problem) -> None:
        self.box, self.generator = Box(problem.lower, problem.upper), problem.generator
        self.shape = min(POINTS_AT_A_TIME, problem.budget), problem.dimension

    def ask(self) -> Array:
        return self.box.points(self.generator.uniform(-1, 1, self.shape))

    def tell(self, costs: Array) -> None:
        """It learns nothing."""


def solver(settings: Settings, job: Scoring) -> Solver:
    return RandomSearch
