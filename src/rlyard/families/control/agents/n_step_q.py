"""n-step Q-learning (Peng and Williams, 1996): n real rewards, then the best next value."""

from pydantic import Field

from rlyard.contract import Training, Weights
from rlyard.families.control.problem.abilities import TABULAR, learn_each
from rlyard.families.control.problem.tasks import Task
from rlyard.families.control.tabular.learner import check_table_start, table_solver
from rlyard.families.control.tabular.returns import ReturnSettings, learn_from_returns


class Settings(ReturnSettings):
    n_steps: int = Field(4, ge=1, le=1_000_000)
    """Real rewards that an update adds up, before it relies on the table's estimate."""


def train(settings: Settings, job: Training) -> Weights:
    return learn_each(settings, job, learn, TABULAR)


def learn(settings: Settings, task: Task, start: Weights, job: Training) -> Weights:
    return learn_from_returns(settings, task, start, job, horizon=settings.n_steps)


solver = table_solver
check_data = TABULAR.check_data
check_start = check_table_start
