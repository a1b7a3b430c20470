"""Experience replay that stores each frame once, in the type in which it came."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Batch(NamedTuple):
    observations: Array
    actions: Array
    returns: Array  # of the steps up to `following`, discounted
    following: Array
    discounts: Array  # of what comes after `following`; 0 if the episode terminated there


class Replay:
    """A ring for each lane of episodes. A slot holds a frame and the step that led to it."""

    CHECKPOINTED = ("frames", "actions", "rewards", "terminated", "ages", "written")

    def __init__(self, capacity: int, lanes: int, example: Array, history: int = 1) -> None:
        """With a `history` above 1, an observation is a stack of frames, the newest last."""
        self.history, self.length = history, max(capacity // lanes, history + 8)
        frame, slots = example[-1] if history > 1 else example, (lanes, self.length)
        self.frames = np.zeros(slots + frame.shape, frame.dtype)
        self.actions = np.zeros(slots, np.int64)
        self.rewards = np.zeros(slots, np.float32)
        self.terminated = np.zeros(slots, bool)
        self.ages = np.zeros(slots, np.int32)  # steps since the episode began
        self.written = np.zeros(lanes, np.int64)

    def begin(self, lane: int, observation: Array) -> None:
        self.ages[lane, self._write(lane, observation)] = 0

    def add(self, lane: int, action: int, reward: float, following: Array, ended: bool) -> None:
        """`ended` is termination. After a truncation, the next episode just begins."""
        slot = self._write(lane, following)
        self.actions[lane, slot], self.rewards[lane, slot] = action, reward
        self.terminated[lane, slot], self.ages[lane, slot] = ended, self.ages[lane, slot - 1] + 1

    def sample(self, count: int, steps: int, discount: float, rng: np.random.Generator) -> Batch:
        """Returns span `steps` steps, or as many as the episode has had."""
        lanes, starts = self._draw_starts(count, rng)
        ahead, rows = np.arange(1, steps + 1), lanes[:, None]
        places = starts[:, None] + ahead
        slots, age = places % self.length, self.ages[lanes, starts % self.length]
        within = (places < self.written[rows]) & (self.ages[rows, slots] == age[:, None] + ahead)
        spans = within.sum(1)
        returns = (self.rewards[rows, slots] * within) @ discount ** (ahead - 1)
        goes_on = ~self.terminated[lanes, (starts + spans) % self.length]
        return Batch(
            self._observations(lanes, starts),
            self.actions[lanes, slots[:, 0]],
            returns.astype(np.float32),
            self._observations(lanes, starts + spans),
            (goes_on * discount**spans).astype(np.float32),
        )

    def _write(self, lane: int, observation: Array) -> int:
        slot = int(self.written[lane]) % self.length
        self.frames[lane, slot] = observation[-1] if self.history > 1 else observation
        self.written[lane] += 1
        return slot

    def _draw_starts(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """An episode's last frame starts no step, so draws of it are refused."""
        oldest = np.where(self.written > self.length, self.written - self.length, 0)
        oldest += (oldest > 0) * (self.history - 1)
        found = np.zeros((2, 0), np.int64)
        while found.shape[1] < count:
            lanes = rng.integers(len(self.written), size=2 * count)
            starts = rng.integers(oldest[lanes], self.written[lanes] - 1)
            usable = self.ages[lanes, (starts + 1) % self.length] > 0
            found = np.hstack([found, [lanes[usable], starts[usable]]])
        return found[0, :count], found[1, :count]

    def _observations(self, lanes: Array, places: Array) -> Array:
        if self.history == 1:
            return self.frames[lanes, places % self.length]
        ages = self.ages[lanes, places % self.length]
        back = np.minimum(np.arange(self.history)[::-1], ages[:, None])  # the first frame pads
        return self.frames[lanes[:, None], (places[:, None] - back) % self.length]
