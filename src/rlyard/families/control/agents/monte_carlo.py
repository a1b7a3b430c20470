"""Every-visit Monte Carlo control (Sutton and Barto, 2018): the rewards of the whole episode."""

from rlyard.contract import Training, Weights
from rlyard.families.control.tabular.returns import ReturnSettings, learn_from_returns
from rlyard.families.control.tasks import Task, learn_each


class Settings(ReturnSettings):
    def horizon(self, task: Task) -> int:
        return task.limit


def train(settings: Settings, job: Training) -> Weights:
    return learn_each(settings, job, learn_from_returns, tabular=True)
