"""Snake, seen from the snake's own head."""

from collections import deque
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from rlyard.files.animation import paint

Cell = complex  # column + row j, so that a turn is a product
TURNS = (1, -1j, 1j)  # straight on, left, right
FIRST_LENGTH, EARLY_STEPS = 5, 14
STEP_COST, APPLE, DEATH, EARLY_DEATH = 0.25, 3.5, -10.0, -100.0
_COLOURS = ((232, 232, 232), (90, 170, 100), (20, 90, 40), (210, 50, 40))


class Snake(gym.Env[NDArray[np.float32], int]):
    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 12}  # noqa: RUF012

    def __init__(self, blocks: int = 10, render_mode: str | None = None) -> None:
        if not 9 <= blocks <= 100:
            raise ValueError(f"blocks should be from 9 to 100, not {blocks}")
        self.blocks, self.render_mode = blocks, render_mode
        self.board = [complex(column, row) for row in range(blocks) for column in range(blocks)]
        self.observation_space = gym.spaces.Box(-1, 1, (5,), np.float32)
        self.action_space = gym.spaces.Discrete(len(TURNS))  # type: ignore[assignment]

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.body = deque(self.blocks // 2 * (1 + 1j) + k * 1j for k in range(FIRST_LENGTH))
        self.free = set(self.board) - set(self.body)
        self.heading, self.age = -1j, 0
        self._place_apple()
        return self.observe(), {}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self.age += 1
        self.heading *= TURNS[action]
        head = self.body[0] + self.heading
        if head not in self.free and head != self.body[-1]:  # the tail moves away in time
            return self.observe(), DEATH if self.age > EARLY_STEPS else EARLY_DEATH, True, False, {}
        eats = head == self.apple
        if not eats:
            self.free.add(self.body.pop())
        self.body.appendleft(head)
        self.free.remove(head)
        if eats and self.free:
            self._place_apple()
        reward = APPLE * (len(self.body) - FIRST_LENGTH) ** 0.5 if eats else -STEP_COST
        return self.observe(), reward, not self.free, False, {}

    def observe(self) -> NDArray[np.float32]:
        """The free cells ahead, left and right, and how far ahead and right the apple is."""
        head, room = self.body[0], [0] * len(TURNS)
        for index, turn in enumerate(TURNS):
            while head + (room[index] + 1) * self.heading * turn in self.free:
                room[index] += 1
        apple = (self.apple - head) / self.heading
        return np.array([*room, apple.real, apple.imag], np.float32) / np.float32(self.blocks)

    def render(self) -> Any:
        marks = dict.fromkeys(self.body, 1) | {self.apple: 3, self.body[0]: 2}
        cells = np.reshape([marks.get(cell, 0) for cell in self.board], (self.blocks, -1))
        if self.render_mode == "rgb_array":
            return paint(cells, _COLOURS)
        return "\n".join(" ".join(".o@*"[cell] for cell in row) for row in cells)

    def _place_apple(self) -> None:
        free = [cell for cell in self.board if cell in self.free]
        self.apple = free[self.np_random.integers(len(free))]
