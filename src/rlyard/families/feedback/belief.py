"""A guesser that keeps a belief over the secret and over the kind of teacher."""

from collections.abc import Collection

import numpy as np
from scipy.special import entr

from rlyard.families.feedback.guessers import Guesser
from rlyard.families.feedback.pegs import LEVELS, Floats, Pegs, level, rated_attempts

PRIOR_COUNT = 0.05  # of every rating, so that no rating is impossible
WORTH_OF_A_HIT = 1.0  # in nats, against what an attempt would reveal


def practise(
    game: Pegs, noises: Collection[float], ratings: int, rng: np.random.Generator
) -> Floats:
    """Counts [teacher, shared pegs, rating] over random attempts at secrets that are known."""
    counts = np.zeros((len(noises), game.pegs + 1, LEVELS))
    shared, given = rated_attempts(game, noises, ratings, rng)
    np.add.at(counts, (np.arange(len(noises))[:, None], shared, level(given)), 1)
    return counts


class BayesianGuesser(Guesser):
    """Tries the bag that is expected to reveal most (Lindley, 1956), or to be right."""

    def __init__(self, game: Pegs, rng: np.random.Generator, counts: Floats) -> None:
        super().__init__(game, rng)
        smoothed = counts + PRIOR_COUNT
        self.chances = smoothed / smoothed.sum(2, keepdims=True)
        self.belief = np.full((len(counts), len(game)), 1 / len(counts) / len(game))
        self.values = self.belief.sum(0)

    def guess(self) -> int:
        wrong = self.chances[:, :-1]
        # For each attempt: the chance of each teacher and each count of shared pegs short of all.
        cases = np.stack(
            [(self.game.shared == k) @ self.belief.T for k in range(self.game.pegs)], 2
        )
        spread = entr(np.einsum("atk,tkr->ar", cases, wrong)).sum(1) + entr(self.values)
        revealed = spread - np.einsum("atk,tk->a", cases, entr(wrong).sum(2))
        return self.any_best(
            np.where(self.visits, -np.inf, revealed + WORTH_OF_A_HIT * self.values)
        )

    def learn(self, bag: int, rating: float) -> None:
        super().learn(bag, rating)
        self.belief *= self.chances[:, self.game.shared[bag], level(rating)]
        self.belief[:, bag] = 0
        self.belief /= self.belief.sum()
        self.values = self.belief.sum(0)
