"""Car following: drive far on one lane, behind a leader that changes its pace."""

from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

ACCELERATIONS = (-15, -8, 0, 1, 2, 3, 4)  # m/s²
TICK, DRAG = 0.1, 0.05
SPEED_LIMIT, SAFE_GAP, SIGHT = 25.0, 10.0, 100.0
LEADER_SPEEDS, LEADER_PUSH, LEADER_BRAKE = (12.5, 25.0, 37.5), 2.0, 4.0
CHANGE_CHANCE = 0.01  # that the leader draws a new top speed in a step


def speed_after(speed: float, acceleration: float) -> float:
    return max(0.0, speed + (acceleration - DRAG * speed) * TICK)


class CarFollowing(gym.Env[NDArray[np.float32], int]):
    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 20}  # noqa: RUF012

    def __init__(self, gaps: tuple[float, float] = (20, 150), render_mode: str | None = None):
        """The leader starts within `gaps` metres ahead."""
        self.gaps, self.render_mode = gaps, render_mode
        highest = np.array([max(ACCELERATIONS) / DRAG, SIGHT, max(LEADER_SPEEDS)], np.float32)
        self.observation_space = gym.spaces.Box(0 * highest, highest)
        self.action_space = gym.spaces.Discrete(len(ACCELERATIONS))  # type: ignore[assignment]

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.speed = self.leader = self.driven = 0.0
        self.gap = self.np_random.uniform(*self.gaps)
        self._draw_top_speed()
        return self._observe(), {}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self.np_random.random() < CHANGE_CHANCE:
            self._draw_top_speed()
        self.leader += min(max(self.top - self.leader, -LEADER_BRAKE * TICK), LEADER_PUSH * TICK)
        self.speed = speed_after(self.speed, ACCELERATIONS[action])
        self.gap += (self.leader - self.speed) * TICK
        if self.gap < 0:  # a crash does not end the episode, but nobody drives through a car
            self.gap, self.speed = 0.0, self.leader
        self.driven += self.speed * TICK
        fines = 0.5 * (self.speed < 0.1) + 20 * (self.speed > SPEED_LIMIT)
        fines += 100 * (self.gap < SAFE_GAP)
        return self._observe(), self.speed * TICK - fines, False, False, {}

    def render(self) -> Any:
        if self.render_mode != "rgb_array":
            road = "A" + "." * int(min(self.gap, SIGHT) / 2) + "L" * (self.gap <= SIGHT)
            return f"{road:<52} {self.speed:4.1f} m/s, gap {self.gap:.0f} m"
        pixels = np.full((60, 480, 3), 90, np.uint8)  # four to a metre
        pixels[4:6, (np.arange(480) + int(4 * self.driven)) % 48 < 24] = 240
        pixels[25:35, 20:38] = (230, 120, 30)
        leader = 38 + int(4 * self.gap)
        pixels[25:35, leader : leader + 18] = (120, 180, 240)
        return pixels

    def _draw_top_speed(self) -> None:
        self.top = LEADER_SPEEDS[self.np_random.integers(len(LEADER_SPEEDS))]

    def _observe(self) -> NDArray[np.float32]:
        ahead = (self.gap, self.leader) if self.gap <= SIGHT else (SIGHT, SPEED_LIMIT)
        return np.array([self.speed, *ahead], np.float32)
