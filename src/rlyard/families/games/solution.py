"""Exact minimax values, by backward induction over every position that can be reached."""

import numpy as np

from rlyard.contract import InputError
from rlyard.families.games.boards.game import (
    ILLEGAL,
    OVER,
    Floats,
    Game,
    Ints,
    distinct,
    results,
    signs,
)

MOST_CHILDREN = 40_000_000  # positions times moves, which bounds the memory


class Solution:
    def __init__(self, game: Game) -> None:
        self.game, levels = game, [np.array([game.start])]
        while len(levels[-1]):
            if sum(map(len, levels)) * len(game.moves) > MOST_CHILDREN:
                most = MOST_CHILDREN // len(game.moves)
                raise InputError(f"has over {most:,} positions; shrink it, or set solve: false")
            children = game.children(levels[-1])
            levels.append(distinct(children[children != ILLEGAL]))
        self.positions = distinct(np.concatenate(levels))
        self.values = results(self.positions)  # for the first player
        for level in reversed(levels):
            live = level[level & OVER == 0]
            self.values[self.positions.searchsorted(live)] = signs(live) * self.rate(live).max(1)

    def rate(self, positions: Ints) -> Floats:
        """The perfect player."""
        children = self.game.children(positions)
        values = self.values[self.positions.searchsorted(children)]
        return np.where(children == ILLEGAL, -np.inf, signs(positions)[:, None] * values)
