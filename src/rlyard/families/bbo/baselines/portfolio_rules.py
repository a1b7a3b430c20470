"""The portfolio's parts, steered by rules written by hand."""

from functools import partial

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.portfolio.schedules import Rules, RulesSettings
from rlyard.families.bbo.portfolio.solver import PortfolioSolver
from rlyard.families.bbo.solvers import Solver


class Settings(MethodSettings, RulesSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    return PortfolioSolver(partial(Rules, settings))
