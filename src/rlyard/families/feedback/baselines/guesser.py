"""Guessing without repeats, least squares, or the original learner."""

from typing import Literal

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.feedback.guessers import RULES, Solver


class Settings(MethodSettings):
    rule: Literal["no_repeats", "least_squares", "original"]
    """The fixed rule by which it guesses."""


def solver(settings: Settings, job: Scoring) -> Solver:
    return RULES[settings.rule]
