"""The value of the position after a move, for the first player, and self-play that learns it."""

from typing import Any

import numpy as np
from numba import float32, float64, int64, njit, types
from numba.typed import Dict

from rlyard.contract import Weights
from rlyard.families.games.boards import game as bits
from rlyard.families.games.boards.game import ILLEGAL, OVER, Floats, Game, Ints, signs

_VALUES = types.DictType(int64, float32)
_RNG = types.NumPyRandomGeneratorType("NumPyRandomGeneratorType")


class Table:
    """With a window, a key holds only the board near the move, so positions share values."""

    CHECKPOINTED = ("weights",)

    def __init__(self, game: Game, weights: Weights) -> None:
        self.game = game
        self.weights = weights

    @classmethod
    def empty(cls, game: Game, window: int | None) -> "Table":
        views = [-1 if window is None else game.reach(m, window) for m in range(len(game.moves))]
        keys, values = np.zeros(0, np.int64), np.zeros(0, np.float32)
        return cls(game, {"views": np.array(views), "keys": keys, "values": values})

    @property
    def weights(self) -> Weights:
        keys, values = _to_arrays(self._values)
        order = keys.argsort()
        return {"views": self._views, "keys": keys[order], "values": values[order]}

    @weights.setter
    def weights(self, weights: Weights) -> None:
        self._views = weights["views"].copy()
        self._values = _to_dict(weights["keys"], weights["values"])

    def __len__(self) -> int:
        return _size(self._values)

    def rate(self, positions: Ints) -> Floats:
        values = _look_up(self._values, self._views, self.game.children(positions))
        return signs(positions)[:, None] * values

    def practise(self, games: int, rule: tuple[float, ...], rng: np.random.Generator) -> None:
        """`rule` is epsilon, the learning rate and the discount."""
        game = self.game
        _self_play(game.after, game.shape, game.start, self._values, self._views, games, *rule, rng)


@njit(cache=True)
def _value(values: Any, child: int, view: int) -> float:
    """A finished game's is known. One that was never seen counts as a draw."""
    if child & OVER:
        return 1.0 * (child & bits.FIRST_WON > 0) - (child & bits.SECOND_WON > 0)
    return values.get(child & view, np.float32(0)) + 0.0  # the sum is typed as a plain float


@njit(
    (bits.MOVER, int64[::1], int64, _VALUES, int64[::1], int64, float64, float64, float64, _RNG),
    cache=True,
)
def _self_play(
    after: Any,
    shape: Ints,
    start: int,
    values: Any,
    views: Ints,
    games: int,
    epsilon: float,
    learning_rate: float,
    discount: float,
    rng: Any,
) -> None:
    legal, best = np.zeros_like(views), np.zeros_like(views)
    for _ in range(games):
        position, key = start, ILLEGAL
        while not position & OVER:
            sign, top, count, ties = -1 if position & bits.SECOND_TO_MOVE else 1, -np.inf, 0, 0
            for move in range(len(views)):
                child = after(position, move, shape)
                if child != ILLEGAL:
                    legal[count], count = move, count + 1
                    rating = sign * _value(values, child, views[move])
                    if rating > top:
                        top, ties = rating, 0
                    if rating == top:
                        best[ties], ties = move, ties + 1
            if key != ILLEGAL:
                old = values.get(key, np.float32(0))
                values[key] = np.float32(old + learning_rate * (discount * sign * top - old))
            explores, draw = rng.random() < epsilon, rng.random()
            move = legal[int(draw * count)] if explores else best[int(draw * ties)]
            position = after(position, move, shape)
            key = position & views[move]


@njit(cache=True)
def _look_up(values: Any, views: Ints, children: Ints) -> Floats:
    found = np.zeros(children.shape)
    for row, move in np.ndindex(children.shape):
        found[row, move] = _value(values, children[row, move], views[move])
    return found


@njit(cache=True)
def _to_dict(keys: Ints, values: Any) -> Any:
    table = Dict.empty(int64, float32)
    for index in range(len(keys)):
        table[keys[index]] = values[index]
    return table


@njit(cache=True)
def _to_arrays(table: Any) -> tuple[Ints, Any]:
    keys, values = np.empty(len(table), np.int64), np.empty(len(table), np.float32)
    for index, (key, value) in enumerate(table.items()):
        keys[index], values[index] = key, value
    return keys, values


@njit(cache=True)
def _size(table: Any) -> int:
    """len() from Python would be compiled anew in every process."""
    return len(table)
