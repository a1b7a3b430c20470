"""Learns how teachers rate, from practice in which the secret is known."""

from functools import partial

import numpy as np
from pydantic import Field

from rlyard.contract import AgentSettings, InputError, Scoring, Training, Weights
from rlyard.families.feedback.belief import BayesianGuesser, practise
from rlyard.families.feedback.generate import load
from rlyard.families.feedback.guessers import Guesser, Solver
from rlyard.families.feedback.pegs import LEVELS, Pegs
from rlyard.families.feedback.scoring import curve_points


class Settings(AgentSettings):
    ratings: int = Field(ge=0, le=10_000_000)
    """Ratings from each teacher, in practice with known secrets."""
    validations: int = Field(6, ge=1)
    """Points on the learning curve."""


def train(settings: Settings, job: Training) -> Weights:
    data, rng = load(job.data["generated"]), np.random.default_rng(job.seed)
    game, noises = Pegs(data), data.teachers.values()
    counts = practise(game, noises, 0, rng)
    if job.initial_weights:
        if job.initial_weights["counts"].shape != counts.shape:
            raise InputError("init_from: these weights are for other teachers or pegs")
        counts += job.initial_weights["counts"]
    shares = np.linspace(0, 1, settings.validations + 1) ** 2  # the first ratings teach the most
    marks = (settings.ratings * shares).round().astype(int).tolist()
    for k in job.resumable(len(marks), [counts, rng]):
        counts += practise(game, noises, marks[k] - marks[max(0, k - 1)], rng)
        guesser = partial(BayesianGuesser, counts=counts)
        job.record(marks[k], **curve_points(guesser, data, job.seed, job.name))
    return {"counts": counts}


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> Solver:
    def guesser(game: Pegs, rng: np.random.Generator) -> Guesser:
        counts = np.zeros((1, game.pegs + 1, LEVELS)) if weights is None else weights["counts"]
        if counts.shape[1] != game.pegs + 1:
            raise InputError("params.yaml: feedback.data.test.pegs: should be as in training")
        return BayesianGuesser(game, rng, counts)

    return guesser
