"""Classical controllers for CartPole, Pendulum, Snake and car following. They read the
environment's state."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.control.envs import car_following as road
from rlyard.families.control.envs.snake import TURNS, Cell, Snake
from rlyard.families.control.policies import StateRule
from rlyard.families.control.swing_up import swing_up
from rlyard.families.control.views import TaskView

DETERMINISTIC = True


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


RULES: dict[str, Callable[[Any], Any]] = {
    "CartPole-v1": balance,
    "Pendulum-v1": swing_up,
    "rlyard/Snake-v0": hunt,
    "rlyard/CarFollowing-v0": keep_safe_gap,
}
