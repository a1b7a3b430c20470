"""The portfolio's parts, run in the same order on every function."""

from functools import partial

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.problem.protocol import Solver
from rlyard.families.bbo.search.portfolio.schedules import Schedule, ScheduleSettings
from rlyard.families.bbo.search.portfolio.search import portfolio_solver


class Settings(MethodSettings, ScheduleSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    return portfolio_solver(partial(Schedule, settings))
