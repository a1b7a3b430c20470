"""Connect Four. Each column has a bit for each of X's stones, and one that marks its free top."""

import numpy as np
from numba import njit

from rlyard.families.games.boards import game
from rlyard.families.games.boards.game import FIRST_WON, ILLEGAL, OVER, SECOND_TO_MOVE, Game, Ints
from rlyard.families.games.settings import ConnectFour


def build(rules: ConnectFour) -> Game:
    height, columns = rules.rows + 1, range(rules.columns)
    moves, whole = [str(column + 1) for column in columns], (1 << height) - 1
    bottoms = sum(1 << column * height for column in columns)

    def draw(position: int) -> str:
        stacks = [bin(position >> column * height & whole)[:2:-1] for column in columns]
        marks = [
            ["OX"[int(stack[row])] if row < len(stack) else "." for stack in stacks]
            for row in range(rules.rows)
        ]
        return game.draw_grid(marks, moves, [""] * rules.rows)

    def reach(move: int, window: int) -> int:
        near = (column for column in columns if abs(column - move) <= window)
        return SECOND_TO_MOVE | sum(whole << column * height for column in near)

    shape = np.array([rules.rows, bottoms, rules.line, bottoms * (whole >> 1)])
    return Game(after=after, shape=shape, start=bottoms, moves=moves, draw=draw, reach=reach)


@njit(cache=True, inline="always")
def _stones(position: int, rows: int, cells: int) -> int:
    """A bit for each cell below a column's marker."""
    below = 0
    for _ in range(rows):
        below = (position | below) >> 1 & cells
    return below


@game.rule
def after(position: int, move: int, shape: Ints) -> int:
    rows, bottoms, line, cells = shape[0], shape[1], shape[2], shape[3]
    taken, second = _stones(position, rows, cells), int(position & SECOND_TO_MOVE > 0)
    stone = (taken + bottoms) & ((1 << rows) - 1) << move * (rows + 1)
    if not stone:
        return ILLEGAL
    position = (position | stone << 1) ^ second * stone ^ SECOND_TO_MOVE
    taken |= stone
    own = taken & (~position if second else position)
    for stride in (1, rows, rows + 1, rows + 2):
        run = own
        for _ in range(line - 1):
            run &= run >> stride
        if run:
            return position | FIRST_WON << second
    return position | OVER if taken == cells else position
