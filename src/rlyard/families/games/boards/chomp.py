"""Chomp (Gale, 1974). A move eats a cell and all above and right of it, and whoever is left with
only the poisoned corner loses. A position has a bit for each cell that is left."""

import numpy as np

from rlyard.families.games.boards import game
from rlyard.families.games.boards.game import FIRST_WON, ILLEGAL, SECOND_TO_MOVE, Game, Ints
from rlyard.families.games.settings import Chomp

POISON = 1


def build(rules: Chomp) -> Game:
    cells = list(np.ndindex(rules.rows, rules.columns))
    bites = [
        sum(1 << k for k, (r, c) in enumerate(cells) if r >= row and c >= column)
        for row, column in cells
    ]
    moves, *labels = game.cell_names(rules.rows, rules.columns)

    def draw(position: int) -> str:
        marks = ["!", *(".#"[position >> k & 1] for k in range(1, len(cells)))]
        return game.draw_grid(np.reshape(marks, (rules.rows, -1)).tolist(), *labels)

    return Game(after=after, shape=np.array(bites), start=bites[0], moves=moves, draw=draw)


@game.rule
def after(position: int, move: int, bites: Ints) -> int:
    if move == 0 or not position >> move & 1:
        return ILLEGAL
    second = int(position & SECOND_TO_MOVE > 0)
    position = (position & ~bites[move]) ^ SECOND_TO_MOVE
    return position | FIRST_WON << second if position & bites[0] == POISON else position
