"""n-step Q-learning (Peng and Williams, 1996): n real rewards, then the best next value."""

from pydantic import Field

from rlyard.contract import Training, Weights
from rlyard.families.control.tabular.returns import ReturnSettings, learn_from_returns
from rlyard.families.control.tasks import Task, learn_each


class Settings(ReturnSettings):
    n_steps: int = Field(4, ge=1, le=1_000_000)

    def horizon(self, task: Task) -> int:
        return self.n_steps


def train(settings: Settings, job: Training) -> Weights:
    return learn_each(settings, job, learn_from_returns, tabular=True)
