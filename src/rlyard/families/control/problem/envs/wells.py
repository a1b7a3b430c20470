"""A grid world with wells: walk from the first cell to the last."""

from typing import Any

import gymnasium as gym
import numpy as np

from rlyard.files.animation import paint

WELLS = (3, 7, 13, 19, 29, 37, 43, 53, 61, 71, 79, 89)
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))
STEP_COST = 0.1
_COLOURS = ((232, 232, 232), (40, 60, 90), (60, 170, 90), (230, 120, 30))


class Wells(gym.Env[int, int]):
    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(self, size: int = 8, render_mode: str | None = None) -> None:
        if not 2 < size <= 10 or size == 9:
            raise ValueError(f"size should be 3 to 8, or 10, not {size}; at 9, wells hide the goal")
        self.size, self.render_mode, self.cell, cells = size, render_mode, 0, size * size
        self.endings = {well: -1.0 for well in WELLS if well < cells} | {cells - 1: 1.0}
        self.observation_space = gym.spaces.Discrete(cells)  # type: ignore[assignment]
        self.action_space = gym.spaces.Discrete(len(MOVES))  # type: ignore[assignment]
        # The true model, under the names that Gymnasium's own grid worlds use.
        self.P = {
            cell: {action: [(1.0, *self._move(cell, action))] for action in range(len(MOVES))}
            for cell in range(cells)
        }
        self.initial_state_distrib = np.eye(cells)[0]

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.cell = 0
        return self.cell, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        self.cell, reward, ended = self._move(self.cell, action)
        return self.cell, reward, ended, False, {}

    def render(self) -> Any:
        cells = np.zeros((self.size, self.size), int)
        cells.flat[list(self.endings)] = [1 if pay < 0 else 2 for pay in self.endings.values()]
        cells.flat[self.cell] = 3
        if self.render_mode == "rgb_array":
            return paint(cells, _COLOURS)
        return "\n".join(" ".join(".OG@"[cell] for cell in row) for row in cells)

    def _move(self, cell: int, action: int) -> tuple[int, float, bool]:
        row, column = np.clip(np.add(divmod(cell, self.size), MOVES[action]), 0, self.size - 1)
        reached = int(row * self.size + column)
        return reached, self.endings.get(reached, -STEP_COST), reached in self.endings
