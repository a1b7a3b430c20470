"""The portfolio's parts, steered by rules written by hand."""

from functools import partial

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.problem.protocol import Solver
from rlyard.families.bbo.search.portfolio.schedules import Rules, RulesSettings
from rlyard.families.bbo.search.portfolio.search import portfolio_solver


class Settings(MethodSettings, RulesSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    return portfolio_solver(partial(Rules, settings))
