"""The savings method (Clarke and Wright, 1964). If it needs more vehicles than there are, the
published search goes on until the routes fit."""

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.vrp.problem.view import Solver
from rlyard.families.vrp.search.solvers import searching

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    return searching(None, seed=0, work=job.evaluation.work)
