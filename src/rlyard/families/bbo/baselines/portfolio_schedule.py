"""The portfolio's parts, run in the same order on every function."""

from functools import partial

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.problem.protocol import Solver
from rlyard.families.bbo.search.portfolio.schedules import Schedule, ScheduleSettings
from rlyard.families.bbo.search.portfolio.solver import PortfolioSolver


class Settings(MethodSettings, ScheduleSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    return PortfolioSolver(partial(Schedule, settings))
