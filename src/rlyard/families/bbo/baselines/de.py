"""RLDE-AFL's backbone with no agent. By default that is DE/rand/1/bin (Storn and Price, 1997)."""

from functools import partial

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.problem.protocol import Solver
from rlyard.families.bbo.search.batched import PopulationSearch
from rlyard.families.bbo.search.evolution import DeSettings, plain_evolution


class Settings(MethodSettings, DeSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    return partial(PopulationSearch, partial(plain_evolution, settings))
