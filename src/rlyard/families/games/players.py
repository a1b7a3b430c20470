"""A player rates every move of a batch of positions, and takes any of the best."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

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

Player = Callable[[Ints], Floats]  # higher is better for the mover; illegal moves are ignored
Solver = Callable[[Game], Player]


def best_moves(player: Player, positions: Ints, children: Ints) -> NDArray[np.bool_]:
    is_legal = children != ILLEGAL
    ratings = np.where(is_legal, player(positions), -np.inf)
    return is_legal & (ratings == ratings.max(1, keepdims=True))


def move_on(game: Game, player: Player, positions: Ints, rng: np.random.Generator) -> Ints:
    """The moves that are played. Ties are drawn."""
    best = best_moves(player, positions, game.children(positions))
    return (best + rng.random(best.shape)).argmax(1)


def indifferent(positions: Ints) -> Floats:
    return np.zeros((len(positions), 1))


def match(game: Game, player: Player, rival: Player, pairs: int, seed: int) -> Floats:
    """The player's mean result in each pair of games, one on either side."""
    rng, sides = np.random.default_rng(seed), np.tile([1, -1], pairs)
    positions = np.full(2 * pairs, game.start)
    while (live := positions & OVER == 0).any():
        ours = signs(positions) == sides
        for mover, turn in ((player, live & ours), (rival, live & ~ours)):
            if len(now := positions[turn]):
                moves = move_on(game, mover, now, rng)
                positions[turn] = game.children(now)[np.arange(len(now)), moves]
    return (sides * results(positions)).reshape(pairs, 2).mean(1)


def optimal_shares(game: Game, player: Player, positions: Ints, optimal: Ints) -> Floats:
    """In each position, the chance that the player's move keeps the minimax value."""
    best = best_moves(player, positions, game.children(positions))
    return (best & optimal).sum(1) / best.sum(1)


def worst_result(game: Game, player: Player, side: int) -> float:
    """Over every opponent and every draw of the player's ties. `side` is 1 or -1."""
    positions, worst = np.array([game.start]), 1.0
    while len(positions):
        children = game.children(positions)
        is_ours = signs(positions)[0] == side
        played = best_moves(player, positions, children) if is_ours else children != ILLEGAL
        reached = distinct(children[played])
        worst = (side * results(reached[reached & OVER > 0])).min(initial=worst)
        positions = reached[reached & OVER == 0]
    return worst + 0.0
