"""Every-visit Monte Carlo control (Sutton and Barto, 2018): the rewards of the whole episode."""

from rlyard.contract import Training, Weights
from rlyard.families.control.problem.abilities import TABULAR, learn_each
from rlyard.families.control.problem.tasks import Task
from rlyard.families.control.tabular.learner import check_table_start, table_solver
from rlyard.families.control.tabular.returns import ReturnSettings, learn_from_returns


class Settings(ReturnSettings):
    pass


def train(settings: Settings, job: Training) -> Weights:
    return learn_each(settings, job, learn, TABULAR)


def learn(settings: Settings, task: Task, start: Weights, job: Training) -> Weights:
    return learn_from_returns(settings, task, start, job, horizon=task.limit)


solver = table_solver
check_data = TABULAR.check_data
check_start = check_table_start
