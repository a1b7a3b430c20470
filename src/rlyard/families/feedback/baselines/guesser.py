"""Guessing without repeats, least squares, or the original learner."""

from typing import Literal

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.feedback.guessers import RULES
from rlyard.families.feedback.scoring import score


class Settings(MethodSettings):
    rule: Literal["no_repeats", "least_squares", "original"]
    """The fixed rule by which it guesses."""


def evaluate(settings: Settings, job: Scoring) -> None:
    score(job, RULES[settings.rule])
