"""Tic-tac-toe on any small grid. A position has a bit for each of X's cells, then for O's."""

import numpy as np

from rlyard.families.games.boards import game
from rlyard.families.games.boards.game import FIRST_WON, ILLEGAL, OVER, SECOND_TO_MOVE, Game, Ints
from rlyard.families.games.settings import TicTacToe


def build(rules: TicTacToe) -> Game:
    rows, columns, cells = rules.rows, rules.columns, rules.rows * rules.columns
    lines = []
    for row, column in np.ndindex(rows, columns):
        for up, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
            line = [(row + k * up, column + k * right) for k in range(min(rules.line, cells + 1))]
            if all(r < rows and 0 <= c < columns for r, c in line):
                lines.append(sum(1 << r * columns + c for r, c in line))
    moves, *labels = game.cell_names(rows, columns)

    def draw(position: int) -> str:
        marks = [".XO"[(position >> k & 1) + 2 * (position >> cells + k & 1)] for k in range(cells)]
        return game.draw_grid(np.reshape(marks, (rows, columns)).tolist(), *labels)

    return Game(after=after, shape=np.array([cells, *lines]), start=0, moves=moves, draw=draw)


@game.rule
def after(position: int, move: int, shape: Ints) -> int:
    cells, second = shape[0], int(position & SECOND_TO_MOVE > 0)
    taken = (position | position >> cells) & (1 << cells) - 1
    if taken >> move & 1:
        return ILLEGAL
    position = (position | 1 << move + second * cells) ^ SECOND_TO_MOVE
    for index in range(1, len(shape)):
        if position >> second * cells & shape[index] == shape[index]:
            return position | FIRST_WON << second
    return position | OVER if taken | 1 << move == (1 << cells) - 1 else position
