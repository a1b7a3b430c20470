"""The portfolio's parts, run in the same order on every function."""

from functools import partial

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.portfolio.schedules import Schedule, ScheduleSettings
from rlyard.families.bbo.portfolio.solver import PortfolioSolver
from rlyard.families.bbo.solvers import Solver


class Settings(MethodSettings, ScheduleSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    return PortfolioSolver(partial(Schedule, settings))
