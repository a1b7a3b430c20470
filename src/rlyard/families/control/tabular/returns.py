"""Learning action values from returns of some length. Three agents differ in that length only."""

from pydantic import Field

from rlyard.contract import Training, Weights
from rlyard.families.control.problem.tasks import Task
from rlyard.families.control.tabular.kernel import Rule
from rlyard.families.control.tabular.learner import Learner, TabularSettings, budget, fade
from rlyard.learn.schedule import Curve

ROUNDS = 500  # epsilon and the learning rate fall in this many stairs


class ReturnSettings(TabularSettings):
    learning_rate: float = Field(0.2, gt=0, le=1)
    """How far a value moves towards its target, at the start of training."""
    final_learning_rate: float = Field(0.002, gt=0, le=1)
    """The learning rate at the end."""


def learn_from_returns(
    settings: ReturnSettings, task: Task, start: Weights, job: Training, horizon: int
) -> Weights:
    """`horizon` is how many real rewards a target has, before it leans on the table."""
    learner = Learner(task, job.seed, start)
    values = learner.tables.values
    curve = Curve(
        job,
        task.name,
        budget(settings, task),
        settings.validations,
        lambda: learner.validate(values),
    )
    for stair in job.resumable(ROUNDS, [learner, curve], task.name):
        rule = Rule(
            fade(settings.epsilon, settings.final_epsilon, stair / (ROUNDS - 1)),
            fade(settings.learning_rate, settings.final_learning_rate, stair / (ROUNDS - 1)),
            settings.discount,
            horizon,
        )
        curve.passed(0)
        steps = budget(settings, task) * (stair + 1) // ROUNDS - curve.steps
        learner.explore(rule, steps)
        curve.passed(steps)
    curve.run_ended()
    return learner.weights(settings.final_epsilon)
