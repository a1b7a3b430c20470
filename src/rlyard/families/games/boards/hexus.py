"""Hexus, a game of conquest. Each hexagon has four bits: its owner, and its units. Above them is
the count of moves."""

import numpy as np
from numba import njit

from rlyard.families.games.boards import game
from rlyard.families.games.boards.game import FIRST_WON, ILLEGAL, OVER, SECOND_TO_MOVE, Game, Ints
from rlyard.families.games.settings import Hexus

NEUTRAL, FIRST, SECOND = 0, 4, 8  # added to a hexagon's units
OWNER, UNITS = 12, 3
HEAD = 3  # numbers in `shape` before each move's source and target


def build(rules: Hexus) -> Game:
    places = [(r, 2 * k - count) for r, count in enumerate(rules.rows) for k in range(count)]
    names = [chr(97 + cell) for cell in range(len(places))]
    roads = [
        (source, target)
        for source, (row, x) in enumerate(places)
        for target, (other_row, other_x) in enumerate(places)
        if (abs(row - other_row), abs(x - other_x)) in ((0, 2), (1, 1))
    ]
    tiles = [FIRST + 2, *[NEUTRAL + 1] * (len(places) - 2), SECOND + 2]

    def draw(position: int) -> str:
        lines = ["   " * (max(rules.rows) - count) for count in rules.rows]
        for cell, (row, _) in enumerate(places):
            owner, units = divmod(position >> 4 * cell & 15, 4)
            lines[row] += f"{names[cell]}:{'-XO'[owner]}{units}  "
        return "\n".join(line.rstrip() for line in lines)

    return Game(
        after=after,
        shape=np.array([len(places), rules.most_units, rules.most_moves, *np.ravel(roads)]),
        start=sum(tile << 4 * cell for cell, tile in enumerate(tiles)),
        moves=[*(names[source] + names[target] for source, target in roads), "pass"],
        draw=draw,
    )


@njit(cache=True, inline="always")
def _holds(position: int, cells: int, side: int, fewest: int) -> bool:
    for cell in range(cells):  # noqa: SIM110, as Numba has no any()
        if side + fewest <= position >> 4 * cell & 15 <= side + UNITS:
            return True
    return False


@game.rule
def after(position: int, move: int, shape: Ints) -> int:
    cells, cap, second = shape[0], shape[1], int(position & SECOND_TO_MOVE > 0)
    side = SECOND if second else FIRST
    if HEAD + 2 * move == len(shape):  # a pass, for a player with no units
        if _holds(position, cells, side, 1):
            return ILLEGAL
    else:
        source, target = 4 * shape[HEAD + 2 * move], 4 * shape[HEAD + 2 * move + 1]
        sent, met = position >> source & UNITS, position >> target & 15
        if position >> source & OWNER != side or not sent:
            return ILLEGAL
        if met & OWNER == side:
            left = side + min(cap, sent + (met & UNITS))
        else:
            left = side + sent - (met & UNITS) if sent > met & UNITS else met - sent
        position += (left - met << target) - (sent << source)
    for cell in range(cells * second):  # growth, after each round
        tile = position >> 4 * cell & 15
        position += int(tile & OWNER != NEUTRAL and tile & UNITS < cap) << 4 * cell
    position = (position + (1 << 4 * cells)) ^ SECOND_TO_MOVE
    if not _holds(position, cells, FIRST + SECOND - side, 0):
        return position | FIRST_WON << second
    return position | OVER if position >> 4 * cells & 63 == shape[2] else position
