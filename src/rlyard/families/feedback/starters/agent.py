"""Learns the mean rating for each number of right pegs, and tries the secret that fits it best."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rlyard import feedback
from rlyard.contract import AgentSettings, Scoring, Training, Weights


class Settings(AgentSettings):
    steps: int = Field(5, ge=0)
    """Batches of practice."""
    batch_size: int = Field(20, ge=1)
    """Ratings from each teacher in a batch."""
    learning_rate: float = Field(0.5, gt=0, le=1)
    """How far a mean moves towards a batch's."""


def train(settings: Settings, job: Training) -> Weights:
    rng, game = np.random.default_rng(job.seed), feedback.training_game(job)
    means = job.initial_weights["means"].copy() if job.initial_weights else np.zeros(game.pegs + 1)
    job.record(0, **feedback.validate(partial(Fitter, means=means), job))
    for step in job.resumable(settings.steps, [means, rng]):
        shared, ratings = feedback.training_ratings(job, settings.batch_size, rng)
        for right in np.unique(shared):
            error = ratings[shared == right].mean() - means[right]
            means[right] += settings.learning_rate * error
        seen = (step + 1) * settings.batch_size
        job.record(seen, **feedback.validate(partial(Fitter, means=means), job))
    return {"means": means}


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> feedback.Solver:
    def guesser(game: feedback.Pegs, rng: np.random.Generator) -> feedback.Guesser:
        means = np.zeros(game.pegs + 1) if weights is None else weights["means"]
        if len(means) != game.pegs + 1:
            raise feedback.Declined
        return Fitter(game, rng, means)

    return guesser


class Fitter(feedback.Guesser):
    """A Guesser tries the untried bag of the highest value."""

    def __init__(
        self, game: feedback.Pegs, rng: np.random.Generator, means: NDArray[np.float64]
    ) -> None:
        super().__init__(game, rng)
        self.means = means

    def learn(self, bag: int, rating: float) -> None:
        super().learn(bag, rating)
        self.values -= (self.means[self.game.shared[bag]] - rating) ** 2
