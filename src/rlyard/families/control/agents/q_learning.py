"""Q-learning (Watkins and Dayan, 1992): one real reward, then the best next value."""

from rlyard.contract import Training, Weights
from rlyard.families.control.tabular.returns import ReturnSettings, learn_from_returns
from rlyard.families.control.tasks import Task, learn_each


class Settings(ReturnSettings):
    def horizon(self, task: Task) -> int:
        return 1


def train(settings: Settings, job: Training) -> Weights:
    return learn_each(settings, job, learn_from_returns, tabular=True)
