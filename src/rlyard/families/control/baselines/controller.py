"""Classical controllers for CartPole, Pendulum, Snake and car following. They read the
environment's state."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.control.problem.envs import car_following as road
from rlyard.families.control.problem.envs.snake import TURNS, Cell, Snake
from rlyard.families.control.problem.policies import StateRule
from rlyard.families.control.problem.views import TaskView

DETERMINISTIC = True
Floats = NDArray[np.float64]
ANGLES, SPEEDS = 240, 161  # points of the pendulum's grid, which holds the upright rest
PLANNED_TORQUES, TRIED_TORQUES = 9, 41
HORIZON = 200  # steps


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Callable[[TaskView], StateRule | None]:
    return lambda task: StateRule(RULES[task.id]) if task.id in RULES else None


def balance(cart: Any) -> int:
    place, speed, angle, spin = cart.state
    return int(0.03 * place + 0.1 * speed + angle + 0.3 * spin > 0)


def keep_safe_gap(car: road.CarFollowing) -> int:
    """The hardest legal push after which the car could still stay clear of a braking leader."""
    gap, leader = (car.gap, car.leader) if car.gap <= road.SIGHT else (road.SIGHT, car.speed)
    leader -= road.LEADER_BRAKE * road.TICK
    for action in reversed(range(len(road.ACCELERATIONS))):
        speed = road.speed_after(car.speed, road.ACCELERATIONS[action])
        closing = max(0, speed - leader)
        needed = closing * road.TICK + closing**2 / 2 / (-road.ACCELERATIONS[0] - road.LEADER_BRAKE)
        if speed <= road.SPEED_LIMIT and gap - needed >= road.SAFE_GAP:
            return action
    return 0


def hunt(snake: Snake) -> int:
    """A shortest path to the apple if the tail can be reached from there, else the long way
    round to the tail."""
    board, body = {*snake.free, *snake.body}, list(snake.body)
    path = _path(board, body, snake.apple)
    fed = [*reversed(path), *body][: len(body) + 1]
    if path and _path(board, fed, fed[-1]):
        return TURNS.index((path[0] - body[0]) / snake.heading)

    def safety(action: int) -> tuple[bool, bool, int]:
        head = body[0] + snake.heading * TURNS[action]
        moved = [head, *(body if head == snake.apple else body[:-1])]
        survives = head in board and head not in moved[1:]
        way = _path(board, moved, moved[-1]) if survives else []
        return survives, bool(way), len(way)

    return max(range(len(TURNS)), key=safety)


def _path(board: set[Cell], body: Sequence[Cell], goal: Cell) -> list[Cell]:
    """Breadth first. A cell of the body can be entered once the tail has left it."""
    frees_at = {cell: len(body) - index for index, cell in enumerate(body)}
    parents, queue = {body[0]: body[0]}, deque([(body[0], 1)])
    while queue and goal not in parents:
        cell, steps = queue.popleft()
        for near in (cell + 1, cell - 1, cell + 1j, cell - 1j):
            if near in board and near not in parents and steps >= frees_at.get(near, 0):
                parents[near] = cell
                queue.append((near, steps + 1))
    path = []
    while goal in parents and goal != body[0]:
        path.append(goal)
        goal = parents[goal]
    return path[::-1]


class Physics(NamedTuple):
    """The pendulum's constants, with the names of the environment's attributes."""

    g: float
    m: float
    l: float  # noqa: E741
    dt: float
    max_speed: float
    max_torque: float


def swing_up(pendulum: Any) -> list[float]:
    """The torque with the least cost now and from then on.

    It knows the equation of motion and the cost, and plans by dynamic programming on a grid of
    angles and speeds (Bellman, 1957).
    """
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


RULES: dict[str, Callable[[Any], Any]] = {
    "CartPole-v1": balance,
    "Pendulum-v1": swing_up,
    "rlyard/Snake-v0": hunt,
    "rlyard/CarFollowing-v0": keep_safe_gap,
}
