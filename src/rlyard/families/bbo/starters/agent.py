"""An evolution strategy that learns when to widen and narrow its steps (after Shala et al., 2020).
Its policy is linear, and is trained by mirrored random trials (Salimans et al., 2017)."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from rlyard import bbo
from rlyard.contract import AgentSettings, Scoring, Training, Weights

Array = NDArray[np.float64]
FEATURES = 3


class Settings(AgentSettings):
    steps: int = 150
    """Updates of the policy, each from two runs."""
    learning_rate: float = 0.3
    """The size of the first update, as a share of the trial's distance."""
    noise: float = 0.1
    """How far from the policy each trial lies."""
    generations: int = 40
    """Generations over which a run spreads its budget."""


class Search:
    """Samples around a centre, which moves to the mean of the best quarter."""

    def __init__(self, settings: Settings, policy: Array, problem: bbo.Problem) -> None:
        self.policy, self.problem = policy, problem
        self.size = max(1, problem.budget // settings.generations)
        self.centre = problem.generator.uniform(problem.lower, problem.upper)
        self.step, self.used = 0.3, 0  # the step is a share of the box's width

    def ask(self) -> Array:
        lower, upper = self.problem.lower, self.problem.upper
        self.draws = self.problem.generator.standard_normal((self.size, self.problem.dimension))
        self.points = (self.centre + self.step * (upper - lower) * self.draws).clip(lower, upper)
        return self.points

    def tell(self, costs: Array) -> None:
        best = costs.argsort()[: max(1, self.size // 4)]
        self.centre, self.used = self.points[best].mean(0), self.used + len(costs)
        # Above 0 when the best steps agree on a direction more than random ones would.
        agreement = np.tanh(np.log(len(best) * np.mean(self.draws[best].mean(0) ** 2)))
        features = [1, agreement, 2 * self.used / self.problem.budget - 1]
        self.step = min(1.0, self.step * float(np.exp(self.policy @ features)))


def train(settings: Settings, job: Training) -> Weights:
    generator, problems = np.random.default_rng(job.seed), bbo.training_problems(job)
    policy = job.initial_weights["policy"].copy() if job.initial_weights else np.zeros(FEATURES)
    for step in job.resumable(settings.steps, [policy, generator]):
        problem = problems[generator.integers(len(problems))]
        nudge = generator.normal(0, settings.noise, FEATURES)
        up, down = (
            bbo.log_error(partial(Search, settings, trial), problem, seed=step)
            for trial in (policy + nudge, policy - nudge)
        )
        policy += settings.learning_rate * (1 - step / settings.steps) * np.tanh(down - up) * nudge
        job.record(step + 1, training_log_error=(up + down) / 2)
        if step % 50 == 0 or step + 1 == settings.steps:
            error = bbo.validation_log_error(partial(Search, settings, policy), job)
            job.record(step + 1, validation_log_error=error)
    return {"policy": policy}


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> bbo.Solver:
    """With no weights, it is the agent before any training, whose step never changes."""
    return partial(Search, settings, weights["policy"] if weights else np.zeros(FEATURES))
