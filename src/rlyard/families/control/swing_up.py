"""Optimal control of Gymnasium's pendulum, by dynamic programming on a grid of angles and speeds
(Bellman, 1957). It knows the equation of motion and the cost."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
ANGLES, SPEEDS = 240, 161  # points of the grid, which holds the upright rest
PLANNED_TORQUES, TRIED_TORQUES = 9, 41
HORIZON = 200  # steps


class Physics(NamedTuple):
    """With the names of the environment's attributes."""

    g: float
    m: float
    l: float  # noqa: E741
    dt: float
    max_speed: float
    max_torque: float


def swing_up(pendulum: Any) -> list[float]:
    """The torque with the least cost now and from then on."""
    physics = Physics(*(getattr(pendulum, name) for name in Physics._fields))
    torques = np.linspace(-1, 1, TRIED_TORQUES) * physics.max_torque
    angle, speed = pendulum.state
    costs, corners, shares = _step(physics, angle, speed, torques)
    return [torques[(costs + (_costs_to_go(physics)[corners] * shares).sum(1)).argmin()]]


@cache
def _costs_to_go(physics: Physics) -> Floats:
    grid = np.meshgrid(
        np.linspace(-1, 1, PLANNED_TORQUES) * physics.max_torque,
        np.linspace(0, 2 * np.pi, ANGLES, endpoint=False),
        np.linspace(-1, 1, SPEEDS) * physics.max_speed,
        indexing="ij",
    )
    torques, angles, speeds = (axis.ravel() for axis in grid)
    costs, corners, shares = _step(physics, angles, speeds, torques)
    rows, to_go = np.arange(0, shares.size + 1, 4), np.zeros(ANGLES * SPEEDS)
    moves = csr_array((shares.ravel(), corners.ravel(), rows), (len(costs), len(to_go)))
    for _ in range(HORIZON):
        to_go = (costs + moves @ to_go).reshape(PLANNED_TORQUES, -1).min(0)
    return to_go


def _step(physics: Physics, angle: Any, speed: Any, torque: Floats) -> tuple[Floats, Any, Floats]:
    """Its cost, the four points of the grid around where it ends, and the share of each."""
    g, mass, length, tick, max_speed, _ = physics
    cost = ((angle + np.pi) % (2 * np.pi) - np.pi) ** 2 + 0.1 * speed**2 + 0.001 * torque**2
    push = 1.5 * g / length * np.sin(angle) + 3 * torque / (mass * length**2)
    speed = np.clip(speed + push * tick, -max_speed, max_speed)
    row, down = np.divmod((angle + speed * tick) / (2 * np.pi) * ANGLES, 1)
    column, across = np.divmod((speed / max_speed + 1) / 2 * (SPEEDS - 1), 1)
    corners, shares = [], []
    for near_row, row_share in ((row, 1 - down), (row + 1, down)):
        for near_column, share in ((column, 1 - across), (column + 1, across)):
            corners.append(near_row % ANGLES * SPEEDS + np.minimum(near_column, SPEEDS - 1))
            shares.append(row_share * share)
    return cost, np.array(corners, np.int32).T, np.array(shares).T
