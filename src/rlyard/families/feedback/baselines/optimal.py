"""The best strategy against an exact teacher, by search over all decision trees. It is told whether
its teacher is exact, and how an exact one rates."""

from collections.abc import Callable
from functools import cache

import numpy as np
from pydantic import Field

from rlyard.contract import Declined, MethodSettings, Scoring
from rlyard.families.feedback.guessers import Guesser, Solver
from rlyard.families.feedback.pegs import Pegs, rate
from rlyard.families.feedback.scoring import Informed

DETERMINISTIC = True
Secrets = tuple[int, ...]
# The fewest attempts in all, over these secrets, and the bag to try first.
Search = Callable[[Secrets], tuple[int, int]]


class Settings(MethodSettings):
    most_bags: int = Field(60, ge=1)
    """It skips a game with more possible bags than this."""


def solver(settings: Settings, job: Scoring) -> Informed:
    def given_noise(noise: float) -> Solver:
        searches = cache(_search)  # one for all of this teacher's games

        def guesser(game: Pegs, rng: np.random.Generator) -> Guesser:
            if noise or len(game) > settings.most_bags:
                raise Declined
            return Optimal(game, rng, searches(game))

        return guesser

    return Informed(given_noise)


class Optimal(Guesser):
    def __init__(self, game: Pegs, rng: np.random.Generator, best: Search) -> None:
        super().__init__(game, rng)
        self.best = best
        self.secrets = tuple(range(len(game)))

    def guess(self) -> int:
        return self.best(self.secrets)[1]

    def learn(self, bag: int, rating: float) -> None:
        fits = np.isclose(rate(self.game, self.game.shared[bag], 0, self.rng), rating)
        self.secrets = tuple(secret for secret in self.secrets if fits[secret])


def _search(game: Pegs) -> Search:
    shared = game.shared.tolist()

    @cache
    def best(secrets: Secrets) -> tuple[int, int]:
        options = []
        for bag, row in enumerate(shared):
            groups = [tuple(s for s in secrets if row[s] == k) for k in range(game.pegs)]
            if secrets not in groups:
                options.append((len(secrets) + sum(best(g)[0] for g in groups if g), bag))
        return min(options)

    return best
