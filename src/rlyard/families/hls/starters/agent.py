"""List scheduling with a learned priority: a weighted sum of each operation's features. The weights
learn by an evolution strategy with mirrored noise (Salimans et al., 2017)."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rlyard import hls
from rlyard.contract import AgentSettings, Scoring, Training, Weights

Floats = NDArray[np.float64]
FEATURES = 5


class Settings(AgentSettings):
    steps: int = Field(60, ge=0)
    """Updates of the weights."""
    batch_size: int = Field(8, ge=1)
    """Problems a step."""
    trials: int = Field(4, ge=1)
    """Pairs of noisy weights that each problem tries."""
    noise: float = Field(0.3, gt=0)
    """The deviation of that noise."""
    learning_rate: float = Field(0.1, gt=0)
    """The size of an update."""


def train(settings: Settings, job: Training) -> Weights:
    rng, problems = np.random.default_rng(job.seed), hls.training_problems(job)
    weights = job.initial_weights["weights"].copy() if job.initial_weights else np.zeros(FEATURES)
    job.record(0, validation_excess=hls.validation_excess(scheduler(weights), job))
    for step in job.resumable(settings.steps, [weights, rng]):
        gradient = np.zeros(FEATURES)
        for place in rng.integers(len(problems), size=settings.batch_size):
            problem = problems[place]
            for noise in rng.normal(0, settings.noise, (settings.trials, FEATURES)):
                plus = hls.cost(problem, scheduler(weights + noise)(problem))
                minus = hls.cost(problem, scheduler(weights - noise)(problem))
                gradient += np.log(plus / minus) * noise  # a ratio, so all problems count alike
        weights -= settings.learning_rate * gradient / (np.linalg.norm(gradient) + 1e-9)
        if (step + 1) % 10 == 0 or step + 1 == settings.steps:
            job.record(step + 1, validation_excess=hls.validation_excess(scheduler(weights), job))
    return {"weights": weights}


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> hls.Solver:
    return scheduler(np.zeros(FEATURES) if weights is None else weights["weights"])


def scheduler(weights: Floats) -> hls.Solver:
    return lambda problem: hls.list_schedule(problem, features(problem) @ weights)


def features(problem: hls.Problem) -> Floats:
    """A row for each operation. Times are in mean delays."""
    sources, targets = problem.edges.T
    scale, size = problem.delays.mean(), problem.size
    columns = [
        problem.tails / scale,
        problem.earliest / scale,
        np.log1p(np.bincount(sources, minlength=size)),
        np.log1p(np.bincount(targets, minlength=size)),
        np.arange(size) / size,
    ]
    return np.stack(columns, axis=1)
