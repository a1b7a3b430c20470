"""SHADE 1.1 and, with a shrinking population, L-SHADE (Tanabe and Fukunaga, 2013 and 2014)."""

from functools import partial

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.problem.protocol import Solver
from rlyard.families.bbo.search.batched import PopulationSearch
from rlyard.families.bbo.search.shade import Shade, ShadeSettings


class Settings(MethodSettings, ShadeSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    return partial(PopulationSearch, partial(Shade, settings))
