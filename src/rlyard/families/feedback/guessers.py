"""Guessers that need no training. Each lives for one game."""

from collections.abc import Callable
from itertools import combinations_with_replacement

import numpy as np

from rlyard.families.feedback.pegs import HIGHEST, LOWEST, Floats, Pegs


class Guesser:
    """Takes any of the best-valued bags that it has not tried. With nothing learned, that is
    guessing without repeats."""

    def __init__(self, game: Pegs, rng: np.random.Generator) -> None:
        self.game, self.rng = game, rng
        self.values, self.visits = np.zeros(len(game)), np.zeros(len(game), int)

    def guess(self) -> int:
        return self.any_best(np.where(self.visits, -np.inf, self.values))

    def learn(self, bag: int, rating: float) -> None:
        """Of a wrong attempt: the right one ends the game."""
        self.visits[bag] += 1

    def any_best(self, scores: Floats) -> int:
        return int(self.rng.choice(np.flatnonzero(scores >= scores.max() - 1e-9)))


Solver = Callable[[Pegs, np.random.Generator], Guesser]  # it is called for each new secret


class LeastSquares(Guesser):
    """Is told the simulated teacher's formula, and tries the secret that best fits the ratings."""

    def learn(self, bag: int, rating: float) -> None:
        super().learn(bag, rating)
        expected = LOWEST + (HIGHEST - LOWEST) * self.game.shared[bag] / self.game.pegs
        self.values -= (expected - rating) ** 2


class Original(Guesser):
    """Builds a bag peg by peg, epsilon-greedily, from a table of whole and partial bags."""

    RATE, DISCOUNT, PATIENCE, BLAME = 0.7, 0.9, 0.7, 3
    FIRST_EPSILON, DECAY, LAST_EPSILON = 0.999, 0.9, 0.2

    def guess(self) -> int:
        game, table, bag = self.game, self._table(), tuple[int, ...]()
        epsilon = max(self.LAST_EPSILON, self.FIRST_EPSILON * self.DECAY ** self.visits.sum())
        for _ in range(game.pegs):
            longer = self._longer(bag)
            scores = np.array([table[option] for option in longer])
            bag = longer[self.any_best(scores * (self.rng.random() >= epsilon))]
        return game.bags.index(bag)

    def learn(self, bag: int, rating: float) -> None:
        super().learn(bag, rating)
        rating, shared = rating * (self.BLAME if rating < 0 else 1), self.game.shared[bag]
        alike = (self.visits == 0) & (shared > 0)
        self.values[alike] = self.RATE * rating * shared[alike] / self.game.pegs
        self.values[bag] = self.RATE * (rating - np.sqrt(self.visits[bag]) / self.PATIENCE)

    def _table(self) -> dict[tuple[int, ...], float]:
        table = dict(zip(self.game.bags, self.values.tolist(), strict=True))
        for length in reversed(range(1, self.game.pegs)):
            for bag in combinations_with_replacement(range(self.game.colours), length):
                table[bag] = (
                    self.RATE * self.DISCOUNT * max(map(table.__getitem__, self._longer(bag)))
                )
        return table

    def _longer(self, bag: tuple[int, ...]) -> list[tuple[int, ...]]:
        return [tuple(sorted((*bag, colour))) for colour in range(self.game.colours)]


RULES = {"no_repeats": Guesser, "least_squares": LeastSquares, "original": Original}
