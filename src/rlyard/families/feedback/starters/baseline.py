"""Tries bags that are like those with good ratings, and unlike those with bad ones."""

from pydantic import Field

from rlyard import feedback
from rlyard.contract import MethodSettings, Scoring


class Settings(MethodSettings):
    good: float = Field(0.8, ge=-1, le=3)
    """A rating above this counts as good."""


def solver(settings: Settings, job: Scoring) -> feedback.Solver:
    class Follower(feedback.Guesser):
        """A Guesser tries the untried bag of the highest value."""

        def learn(self, bag: int, rating: float) -> None:
            super().learn(bag, rating)
            self.values += (rating - settings.good) * self.game.shared[bag]

    return Follower
