"""Depth-limited alpha-beta search (Knuth and Moore, 1975). It knows only wins and losses, and
prefers a quick win and a slow loss."""

from typing import Any

import numpy as np
from numba import float64, int64, njit

from rlyard.families.games.boards.game import ILLEGAL, MOVER, OVER, Floats, Game, Ints
from rlyard.families.games.players import Player

WIN = 100


def searcher(game: Game, depth: int) -> Player:
    """`depth` counts both players' moves. At 0 it plays at random."""
    if depth == 0:
        return lambda positions: np.zeros((len(positions), len(game.moves)))
    return lambda positions: _rate(game.after, game.shape, game.children(positions), depth)


@njit(float64[:, ::1](MOVER, int64[::1], int64[:, ::1], int64), cache=True)
def _rate(after: Any, shape: Ints, children: Ints, depth: int) -> Floats:
    """With a stack of its own, because Numba cannot cache recursion."""
    ratings, moves = np.full(children.shape, -np.inf), children.shape[1]
    path, tried, alpha, beta = np.zeros((4, depth + 1), np.int64)
    for root, first in np.ndindex(children.shape):
        if children[root, first] == ILLEGAL:
            continue
        ply, child = 0, children[root, first]
        alpha[0], beta[0], tried[0] = -WIN, WIN, moves
        while True:
            if child != ILLEGAL:
                if child & OVER or ply + 1 == depth:  # in these games only the mover can win
                    has_won = child & OVER not in (0, OVER)
                    alpha[ply] = max(alpha[ply], (WIN - 1 - ply) * has_won)
                else:
                    ply += 1
                    path[ply], tried[ply] = child, 0
                    alpha[ply], beta[ply] = -beta[ply - 1], -alpha[ply - 1]
            while ply and (tried[ply] == moves or alpha[ply] >= beta[ply]):
                ply -= 1
                alpha[ply] = max(alpha[ply], -alpha[ply + 1])
            if not ply:
                break
            child = after(path[ply], tried[ply], shape)
            tried[ply] += 1
        ratings[root, first] = alpha[0]
    return ratings
