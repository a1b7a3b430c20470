"""A trust-region search on a quadratic model, after BOBYQA (Powell, 2009). Once started, it needs
one evaluation for a step, where differences need one for each variable."""

import math

import numpy as np

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.problem.kernels import inner, kernel
from rlyard.families.bbo.search.portfolio.parts.board import (
    COARSE,
    FAILED,
    Board,
    add_point,
    inside,
    normal,
)
from rlyard.families.bbo.search.portfolio.parts.numerics import dot
from rlyard.families.bbo.search.portfolio.parts.quadratic import (
    MODEL_POINTS,
    Quadratic,
    Short,
    Square,
    bend,
    fit,
    least_known,
    recentre,
    remember,
    round_off,
)
from rlyard.families.bbo.search.portfolio.parts.state import State

# What the points on the board are for.
START, STAR, DESCEND, EXPLORE = range(4)
POOR, GOOD = 0.09, 0.55  # shares of its promise that a step keeps
# After a step the radius is a multiple of the step's length, but at least a share of what it was.
AFTER_GOOD, AFTER_POOR = 2.1, 0.95
KEPT, KEPT_AFTER_POOR = 0.95, 0.3
MOST_DOUBT = 0.65  # with less, a failure is blamed on the radius, which...
RETREAT = 0.78  # ...shrinks to this share
EXPLORING = 0.75  # the length of a step that only learns, in radii


class Trust(State):
    is_running: bool
    phase: int
    steps: int
    rival: float  # the cost to beat
    step: Short
    promise: float  # the fall that the model expects of the step
    has_failed: bool  # whether the last step kept too little of its promise
    agreement: float  # the recent share of steps that did not fail
    recent_fall: float
    reach: float  # the radius, in the box's units

    point: Short
    residual: Short
    direction: Short
    image: Short
    walls: Square  # orthonormal normals of the bounds that the step has met


def begin(
    trust: Trust, model: Quadratic, board: Board, point: Array, cost: float | None, radius: float
) -> None:
    """With no cost, the point is evaluated first."""
    model.dimension = n = board.dimension
    model.centre[:n], model.radius, model.size = point, radius, 0
    model.capacity = min(n * (n + 3) // 2 + 1, MODEL_POINTS)
    model.axes[:n, :n] = np.diag(board.resolution[:n] <= COARSE)
    model.gradient[:n] = model.hessian[:n, :n] = 0
    trust.phase, model.cost = (START, 0.0) if cost is None else (STAR, cost)
    trust.is_running, trust.has_failed, trust.rival = True, False, board.best_cost
    trust.steps, trust.agreement, trust.recent_fall, trust.reach = 0, 0.5, 0.0, radius


@kernel
def advance(trust: Trust, model: Quadratic, board: Board) -> None:
    told = board.count
    board.count = 0
    if trust.phase == START:
        if not told:
            add_point(board, model.centre)
            return
        model.cost, trust.phase, told = board.costs[0], STAR, 0
        trust.is_running = model.cost < FAILED
        if not trust.is_running:
            return
    if trust.phase == STAR and not told:
        _ask_star(model, board)
        return
    if told:
        _learn(trust, model, board, told)
        if not trust.is_running or board.used >= board.slice_end:
            return
    _ask_step(trust, model, board)


@inner
def _ask_star(model: Quadratic, board: Board) -> None:
    """Two points along each axis. Beside a bound, both lie on the other side."""
    for i in range(model.dimension):
        if model.axes[i, i]:
            for step in (model.radius, -model.radius):
                place = model.centre[i] + step
                row = add_point(board, model.centre)
                board.points[row, i] = inside(place if abs(place) <= 1 else place - 1.5 * step)


@inner
def _learn(trust: Trust, model: Quadratic, board: Board, told: int) -> None:
    n, before = model.dimension, model.cost
    for k in range(told):
        if trust.phase == STAR:
            for i in range(n):
                trust.step[i] = board.points[k, i] - model.centre[i]
        if board.costs[k] < FAILED:
            remember(model, trust.step, board.costs[k])
    recentre(model)
    fall, length = before - model.cost, math.sqrt(dot(trust.step, trust.step, n))

    trust.has_failed = trust.phase == DESCEND and not fall > POOR * trust.promise
    if trust.phase == DESCEND:
        trust.agreement += 0.1 * ((not trust.has_failed) - trust.agreement)
        if trust.has_failed:
            model.radius = max(KEPT_AFTER_POOR * model.radius, AFTER_POOR * length)
        else:
            growth = AFTER_GOOD if fall > GOOD * trust.promise else 1.0
            model.radius = max(KEPT * model.radius, growth * length)
    elif trust.phase == STAR:
        trust.phase = EXPLORE
    elif board.costs[0] >= FAILED:
        model.radius /= 2
    trust.steps += 1
    trust.recent_fall = max(fall, (1 - 1 / (n + 2)) * trust.recent_fall)

    if trust.steps % (1 + n // 4) == 0:
        round_off(model)
    widest = 0.0
    for i in range(n):
        widest = max(widest, math.sqrt(dot(model.axes[i], model.axes[i], n)))
    model.radius = min(model.radius, 2 / widest)
    trust.reach = model.radius * widest
    fit(model)

    behind = model.cost - trust.rival
    least_fall = max(1.5e-3 * behind, 1e-15 * abs(model.cost))
    is_stuck = trust.steps > 2 * n + 4 and trust.recent_fall <= least_fall
    is_sound = widest < 1e7 and abs(dot(model.gradient, model.gradient, n)) < np.inf
    trust.is_running = trust.reach > 1e-11 and is_sound and not is_stuck


@inner
def _ask_step(trust: Trust, model: Quadratic, board: Board) -> None:
    """Downhill, unless the model has just failed for want of points in some direction."""
    n, step = model.dimension, trust.step
    _descend(trust, model)
    trust.promise = -dot(model.gradient, step, n) - bend(model, step)
    trust.phase = DESCEND
    is_futile = not trust.promise > 1e-16 * abs(model.cost)
    if trust.has_failed or is_futile:
        for i in range(n):
            trust.direction[i] = normal(board) if board.resolution[i] <= COARSE else 0.0
        if least_known(model, trust.direction) > MOST_DOUBT or is_futile:
            trust.phase = EXPLORE
            _explore(trust, model)
            if is_futile:
                model.radius *= 0.3
        else:
            model.radius *= RETREAT
            _descend(trust, model)
            trust.promise = -dot(model.gradient, step, n) - bend(model, step)
    for i in range(n):
        trust.point[i] = model.centre[i] + dot(model.axes[i], step, n)
    add_point(board, trust.point)


@inner
def _explore(trust: Trust, model: Quadratic) -> None:
    """Along `direction` or against it: downhill, unless a bound is in the way."""
    n, direction = model.dimension, trust.direction
    wanted = math.copysign(EXPLORING * model.radius, -dot(model.gradient, direction, n))
    for i in range(n):
        trust.step[i] = 0.0
    ahead, behind = 1.0, 1.0
    for i in range(n):
        speed = wanted * dot(model.axes[i], direction, n)
        ahead = min(ahead, _room(model.centre[i], speed))
        behind = min(behind, _room(model.centre[i], -speed))
    if max(ahead, behind) > 0.1:
        for i in range(n):
            trust.step[i] = wanted * (ahead if ahead >= behind else -behind) * direction[i]
        return
    # In a corner, each variable that would leave the box is turned back into it.
    for i in range(n):
        speed = wanted * dot(model.axes[i], direction, n)
        target = model.centre[i] + (speed if abs(model.centre[i] + speed) <= 1 else -speed)
        trust.image[i] = inside(target) - model.centre[i]
    # The axes are upper triangular, as a product of such changes of coordinates.
    for i in range(n - 1, -1, -1):
        if model.axes[i, i]:
            trust.step[i] = (trust.image[i] - dot(model.axes[i], trust.step, n)) / model.axes[i, i]


@inner
def _room(place: float, speed: float) -> float:
    """How long a variable can move at this speed before it meets a bound."""
    return max(0.0, (math.copysign(1.0, speed) - place) / speed) if speed else np.inf


@inner
def _descend(trust: Trust, model: Quadratic) -> None:
    """Truncated conjugate gradients (Steihaug, 1983), which slide along each bound they meet."""
    n, step, residual = model.dimension, trust.step, trust.residual
    direction, image, walls = trust.direction, trust.image, trust.walls
    for i in range(n):
        step[i], residual[i], direction[i] = 0.0, -model.gradient[i], 0.0
    met, previous, first = 0, np.inf, dot(residual, residual, n)
    for _ in range(3 * n):
        for wall in range(met):
            _remove(residual, walls[wall], n)
        square = dot(residual, residual, n)
        if met == n or not square > 1e-10 * first:
            return
        for i in range(n):
            direction[i] = residual[i] + square / previous * direction[i]
        for i in range(n):
            image[i] = dot(model.hessian[i], direction, n)
        previous, curvature = square, dot(direction, image, n)

        along, speed = dot(step, direction, n), dot(direction, direction, n)
        slack = max(0.0, model.radius**2 - dot(step, step, n))
        to_edge = (math.sqrt(along**2 + speed * slack) - along) / speed
        length, blocked = min(to_edge, square / curvature) if curvature > 0 else to_edge, -1
        for i in range(n):
            axis = model.axes[i]
            rate = dot(axis, direction, n)
            if rate**2 > 1e-20 * speed * dot(axis, axis, n):
                room = _room(model.centre[i] + dot(axis, step, n), rate)
                if room < length:
                    length, blocked = room, i
        for i in range(n):
            step[i] += length * direction[i]
            residual[i] -= length * image[i]
        if blocked >= 0:
            for i in range(n):
                walls[met, i] = model.axes[blocked, i]
            for wall in range(met):
                _remove(walls[met], walls[wall], n)
            norm = math.sqrt(dot(walls[met], walls[met], n))
            for i in range(n):
                walls[met, i] /= norm
            met, previous = met + 1, np.inf
        elif length == to_edge:
            return


@inner
def _remove(vector: Array, unit: Array, n: int) -> None:
    share = dot(vector, unit, n)
    for i in range(n):
        vector[i] -= share * unit[i]
