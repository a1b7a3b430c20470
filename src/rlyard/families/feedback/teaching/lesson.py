"""One game between a learner and any teacher, with its clock and its log."""

import json
import time
from collections.abc import Callable
from copy import deepcopy
from typing import Literal

import numpy as np
from pydantic import Field

from rlyard.families.feedback.belief import BayesianGuesser, practise
from rlyard.families.feedback.guessers import RULES, Guesser
from rlyard.families.feedback.pegs import HIGHEST, Pegs
from rlyard.families.feedback.settings import Size
from rlyard.families.feedback.teaching.log import Log

# The Bayesian learner first practises with these simulated teachers, which takes milliseconds.
PRACTICE_NOISES, PRACTICE_RATINGS = (0, 0.3, 0.7, 1.5), 3000


class LessonSettings(Size):
    teacher: Literal["window", "terminal", "simulated", "replay"] = "window"
    """Who rates the guesses."""
    learner: Literal["bayesian", "original", "least_squares", "no_repeats"] = "bayesian"
    """What makes the guesses."""
    noise: float = Field(0, ge=0)
    """The spread of the simulated teacher's errors."""
    seed: int = Field(0, ge=0)
    """Of the secret, the guesses and the simulated noise."""


class Lesson:
    def __init__(
        self,
        settings: LessonSettings,
        secret: int,
        log: Log,
        on_rating: Callable[[int], None] = lambda attempt: None,
    ) -> None:
        """`on_rating` is given the id of each attempt's row."""
        self.game, self.secret, self._log, self._on_rating = Pegs(settings), secret, log, on_rating
        self._learner = _learner(settings, self.game)
        self.key = log.add(
            "games", settings=settings.model_dump_json(), secret=self.game.name(secret)
        )
        self.history: list[tuple[int, float]] = []
        self.won, self.paused, self._seconds, self._since = False, False, 0.0, time.monotonic()
        self._try_again()

    @property
    def seconds(self) -> float:
        return self._seconds + (0 if self.paused else time.monotonic() - self._since)

    def pause(self, paused: bool = True) -> None:
        self._seconds, self._since, self.paused = self.seconds, time.monotonic(), paused
        self._log.change("games", self.key, seconds=self._seconds, won=self.won)

    def rate(self, rating: float) -> None:
        """Nothing changes unless the log takes the rating, so that it can be given again."""
        learner = deepcopy(self._learner, {id(self.game): self.game})
        learner.learn(self.attempt, rating)
        row, self._learner = self._note(rating, learner), learner
        self._on_rating(row)
        self._try_again()

    def _try_again(self) -> None:
        self.attempt = self._learner.guess()
        if self.attempt == self.secret:
            self.won = True
            self._note(HIGHEST, self._learner)
        self.pause(self.won)

    def _note(self, rating: float, learner: Guesser) -> int:
        values = {self.game.name(bag): value for bag, value in enumerate(learner.values)}
        row = self._log.add(
            "attempts",
            game=self.key,
            number=len(self.history) + 1,
            bag=self.game.name(self.attempt),
            rating=rating,
            seconds=self.seconds,
            bag_values=json.dumps(values),
        )
        self.history.append((self.attempt, rating))
        return row


def _learner(settings: LessonSettings, game: Pegs) -> Guesser:
    rng = np.random.default_rng(settings.seed)
    if settings.learner in RULES:
        return RULES[settings.learner](game, rng)
    return BayesianGuesser(game, rng, practise(game, PRACTICE_NOISES, PRACTICE_RATINGS, rng))
