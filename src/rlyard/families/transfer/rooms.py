"""Key rooms (Zhou et al., 2019), a batch of episodes at once. Each key opens the next door."""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
COLUMNS, SIGHT = 11, 2
WIDTH = COLUMNS + 2 * SIGHT  # cells are numbered on a board with a border of walls
MOVES = np.array([-WIDTH, 1, WIDTH, -1])
LIMITS = {1: 1000, 2: 3000, 3: 8000}
KEY_REWARD, GOAL_REWARD, BEST_RETURN = 2, 10, 10
WALL = 99  # as the number of keys that it takes to enter
_SEEN = range(-SIGHT, SIGHT + 1)
AROUND = np.array([row * WIDTH + column for row in _SEEN for column in _SEEN if row or column])
INPUTS = 4 + len(AROUND)

Policy = Callable[[NDArray[np.float32]], Any]  # from each episode's observation to its move
Solver = Callable[[int], Policy]  # from a room's number of keys


def random_walk(rng: np.random.Generator) -> Policy:
    return lambda seen: rng.integers(len(MOVES), size=len(seen))


def cell(row: Any, column: Any) -> Any:
    return (row + SIGHT) * WIDTH + column + SIGHT


def place_keys(keys: int, episodes: int, rng: np.random.Generator) -> Ints:
    down, right = rng.integers(-2, 2, (2, episodes, keys))
    return cell(12 * np.arange(keys) + 2 + down, 8 + right)


def locks(keys: int) -> Ints:
    """How many keys each cell takes to enter."""
    board = np.zeros((12 * keys - 1, COLUMNS), np.int64)
    board[5::6] = board[:, 5] = WALL
    board[2] = board[:, 2] = 0
    board[14::12, 5] = range(1, keys)
    board[12 * keys - 7, 2] = keys
    return np.pad(board, SIGHT, constant_values=WALL).ravel()


class Rooms:
    """Episodes side by side in one room. A move is 0 up, 1 right, 2 down or 3 left."""

    CHECKPOINTED = ("keys", "cells", "held", "ages", "reached")

    def __init__(self, keys: Ints) -> None:
        """`keys` has each episode's cells of its keys, in order."""
        episodes, self.count = keys.shape
        self.keys, self.locks, self.limit = keys.copy(), locks(self.count), LIMITS[self.count]
        self.start, self.goal = cell(1, 4), cell(12 * self.count - 4, 2)
        self.cells, self.reached = np.full(episodes, self.start), np.zeros(episodes, bool)
        self.held, self.ages = np.zeros((2, episodes), np.int64)

    @property
    def running(self) -> NDArray[np.bool_]:
        return ~self.reached & (self.ages < self.limit)

    def restart_ended(self, rng: np.random.Generator) -> None:
        ended = ~self.running
        self.keys[ended] = place_keys(self.count, ended.sum(), rng)
        self.cells[ended], self.held[ended], self.ages[ended] = self.start, 0, 0
        self.reached[ended] = False

    def observe(self) -> NDArray[np.float32]:
        """Row, column, keys held, time used; then each cell around: -1 shut, 1 key or goal."""
        near = self.cells[:, None] + AROUND
        seen = np.empty((len(near), INPUTS), np.float32)
        seen[:, 0], seen[:, 1] = np.divmod(self.cells, WIDTH)
        seen[:, 2], seen[:, 3] = self.held, self.ages / self.limit
        seen[:, 4:] = near == self._wanted()[:, None]
        seen[:, 4:] -= self.locks[near] > self.held[:, None]
        return seen

    def step(self, actions: Ints) -> NDArray[np.float64]:
        """Rewards are scaled so that every room's best return is the same. Ended episodes wait."""
        running, ahead = self.running, self.cells + MOVES[actions]
        self.cells = np.where(running & (self.locks[ahead] <= self.held), ahead, self.cells)
        arrives = running & (self.cells == self._wanted())
        wins = arrives & (self.held == self.count)
        self.reached |= wins
        self.held += arrives & ~wins
        self.ages += running
        scale = BEST_RETURN / (GOAL_REWARD + KEY_REWARD * self.count)
        return scale * np.where(wins, GOAL_REWARD, KEY_REWARD * arrives)

    def shortest_path(self, episode: int) -> list[int]:
        """The moves from the start, by breadth-first search over cells and keys held."""
        wanted, needs = [*self.keys[episode].tolist(), self.goal], self.locks.tolist()
        queue, seen = deque([(self.start, 0, list[int]())]), {(self.start, 0)}
        while True:
            here, held, path = queue.popleft()
            if held == len(wanted):
                return path
            for action, move in enumerate(MOVES.tolist()):
                state = here + move, held + (here + move == wanted[held])
                if needs[here + move] <= held and state not in seen:
                    seen.add(state)
                    queue.append((*state, [*path, action]))

    def _wanted(self) -> Ints:
        """The next key, or else the goal."""
        key = self.keys[np.arange(len(self.keys)), np.minimum(self.held, self.count - 1)]
        return np.where(self.held < self.count, key, self.goal)
