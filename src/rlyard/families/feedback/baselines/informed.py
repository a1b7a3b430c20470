"""The Bayesian guesser with nothing to learn: it is told exactly how each teacher rates."""

from functools import partial

import numpy as np
from scipy.special import ndtr

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.feedback.belief import BayesianGuesser
from rlyard.families.feedback.generate import load
from rlyard.families.feedback.guessers import Solver
from rlyard.families.feedback.pegs import HIGHEST, LEVELS, LOWEST, NOTCH, Floats, Pegs, level

CERTAINTY = 1e9  # ratings that the true chances count as, which drowns the guesser's prior


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    """Reads the test's teachers, as no agent may. It is not told which of them it meets."""
    data = load(job.data["generated"])
    game = Pegs(data)
    chances = np.array([rating_chances(game, noise) for noise in data.teachers.values()])
    return partial(BayesianGuesser, counts=CERTAINTY * chances)


def rating_chances(game: Pegs, noise: float) -> Floats:
    """[shared pegs, rating]. The lowest and highest ratings take all that is clipped to them."""
    exact = LOWEST + (HIGHEST - LOWEST) * np.arange(game.pegs + 1) / game.pegs
    if not noise:
        return np.eye(LEVELS)[level(exact.round(1))]
    borders = LOWEST + NOTCH * (np.arange(LEVELS - 1) + 0.5)
    return np.diff(ndtr((borders - exact[:, None]) / noise), prepend=0, append=1)
