"""All that your own agent or baseline needs to learn from feedback. See docs/feedback.md."""

import numpy as np
from numpy.typing import NDArray

from rlyard.contract import Declined, Training
from rlyard.families.feedback.generate import load
from rlyard.families.feedback.guessers import Guesser, Solver
from rlyard.families.feedback.pegs import Pegs, rated_attempts
from rlyard.families.feedback.scoring import curve_points
from rlyard.families.feedback.settings import DataSettings
from rlyard.files.faults import training_job

__all__ = [
    "Declined",
    "Guesser",
    "Pegs",
    "Solver",
    "training_game",
    "training_ratings",
    "validate",
]


def training_game(job: Training) -> Pegs:
    """The game of feedback.data.train."""
    return Pegs(_data(job))


def training_ratings(
    job: Training, count: int, rng: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Random attempts at known secrets: their right pegs and their ratings, [teachers, count]."""
    data = _data(job)
    return rated_attempts(Pegs(data), data.teachers.values(), count, rng)


def validate(solver: Solver, job: Training) -> dict[str, float]:
    """Points for `job.record`: the mean number of attempts with each training teacher."""
    return curve_points(solver, _data(job), job.seed, job.name)


def _data(job: Training) -> DataSettings:
    return load(training_job(job).data["generated"])
