"""The best strategy against an exact teacher, by search over all decision trees."""

from functools import cache

import numpy as np
from pydantic import Field

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.feedback.generate import load
from rlyard.families.feedback.guessers import Guesser
from rlyard.families.feedback.pegs import Pegs
from rlyard.families.feedback.scoring import score

DETERMINISTIC = True
Secrets = tuple[int, ...]


class Settings(MethodSettings):
    most_bags: int = Field(60, ge=1)
    """It skips a game with more possible bags than this."""


def evaluate(settings: Settings, job: Scoring) -> None:
    data = load(job.data["generated"])
    game = Pegs(data)
    shared = game.shared.tolist()

    @cache
    def best(secrets: Secrets) -> tuple[int, int]:
        """The fewest attempts in all, over these secrets, and the bag to try first."""
        options = []
        for bag, row in enumerate(shared):
            groups = [tuple(s for s in secrets if row[s] == k) for k in range(game.pegs)]
            if secrets not in groups:
                options.append((len(secrets) + sum(best(g)[0] for g in groups if g), bag))
        return min(options)

    class Optimal(Guesser):
        secrets = tuple(range(len(game)))

        def guess(self) -> int:
            return best(self.secrets)[1]

        def learn(self, bag: int, rating: float) -> None:
            fits = np.isclose(game.rating(game.shared[bag], 0, self.rng), rating)
            self.secrets = tuple(secret for secret in self.secrets if fits[secret])

    if len(game) <= settings.most_bags:
        score(job, Optimal, [name for name, noise in data.teachers.items() if noise == 0])
