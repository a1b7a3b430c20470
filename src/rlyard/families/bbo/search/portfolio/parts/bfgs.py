"""Self-scaling BFGS (Nocedal and Wright, 2006), on forward and then central differences."""

import math

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.problem.kernels import inner, kernel
from rlyard.families.bbo.search.portfolio.parts.board import (
    COARSE,
    FAILED,
    Board,
    add_point,
    inside,
)
from rlyard.families.bbo.search.portfolio.parts.numerics import dot, vertex
from rlyard.families.bbo.search.portfolio.parts.state import Matrix, State, Vector

# What the points on the board are for.
START, GRADIENT, BACKTRACK, EXTEND, REFINE = range(5)
FORWARD_STEP = 6e-9
MOST_BACKTRACKS = 10


class Bfgs(State):
    is_running: bool
    is_central: bool
    has_moved: bool  # since the last gradient
    phase: int
    iterations: int
    point: Vector
    cost: float
    rival: float  # the cost to beat
    inverse_hessian: Matrix
    gradient: Vector
    gradient_change: Vector
    move: Vector
    move_length: float
    recent_fall: float
    scratch: Vector

    # The line search. Lengths are multiples of the direction.
    direction: Vector
    slope: float
    trial: float
    backtracks: int
    length: float  # the best so far
    length_cost: float
    shorter: float
    shorter_cost: float
    longer: float  # 0 while none is known
    longer_cost: float


def begin(
    bfgs: Bfgs, board: Board, point: Array, cost: float | None, reach: float, shape: Array
) -> None:
    """With no cost, the point is evaluated first. `reach` is the length of the first step."""
    n = board.dimension
    smooth = board.resolution[:n] <= COARSE
    bfgs.point[:n], bfgs.inverse_hessian[:n, :n] = point, shape * smooth * smooth[:, None]
    bfgs.phase, bfgs.cost = (START, 0.0) if cost is None else (GRADIENT, cost)
    bfgs.is_running, bfgs.is_central, bfgs.has_moved = True, False, False
    bfgs.iterations, bfgs.move_length, bfgs.recent_fall = 0, reach, 0.0
    bfgs.rival = board.best_cost


@kernel
def advance(bfgs: Bfgs, board: Board) -> None:
    was_told, cost = board.count > 0, board.costs[0]
    board.count = 0
    if bfgs.phase == START:
        if not was_told:
            add_point(board, bfgs.point)
            return
        bfgs.cost, bfgs.phase, bfgs.is_running = cost, GRADIENT, cost < FAILED
    elif was_told:
        if bfgs.phase == GRADIENT:
            _read_gradient(bfgs, board)
            _update_hessian(bfgs, board.dimension)
            bfgs.trial = _aim(bfgs, board.dimension)
        else:
            bfgs.trial = _next_trial(bfgs, cost)
        if bfgs.trial > 0:
            for i in range(board.dimension):
                bfgs.scratch[i] = bfgs.point[i] + bfgs.trial * bfgs.direction[i]
            add_point(board, bfgs.scratch)
            return
        _end_iteration(bfgs, board.dimension)
    if not was_told or (bfgs.is_running and board.used < board.slice_end):
        for i in range(board.dimension):
            step, sides = _difference(bfgs, board, i)
            for side in range(sides):
                row = add_point(board, bfgs.point)
                board.points[row, i] = inside(bfgs.point[i] + (-step if side else step))


@inner
def _difference(bfgs: Bfgs, board: Board, i: int) -> tuple[float, int]:
    """The step for one variable, and on how many sides it is taken."""
    step = min(2e-7, max(2e-11, bfgs.move_length / 100)) if bfgs.is_central else FORWARD_STEP
    step = max(step, board.resolution[i])
    if step > COARSE:
        return step, 0
    if bfgs.is_central and abs(bfgs.point[i]) + step < 1:
        return step, 2
    return (step if bfgs.point[i] + step <= 1 else -step), 1


@inner
def _read_gradient(bfgs: Bfgs, board: Board) -> None:
    row = 0
    for i in range(board.dimension):
        step, sides = _difference(bfgs, board, i)
        slope, other = 0.0, board.costs[row + 1] if sides == 2 else bfgs.cost
        if sides and max(board.costs[row], other) < FAILED:
            slope = (board.costs[row] - other) / (sides * step)
        if abs(bfgs.point[i]) >= 1 and slope * bfgs.point[i] < 0:
            slope = 0.0
        bfgs.gradient_change[i], bfgs.gradient[i] = slope - bfgs.gradient[i], slope
        row += sides


@inner
def _update_hessian(bfgs: Bfgs, n: int) -> None:
    move, image, inverse = bfgs.move, bfgs.scratch, bfgs.inverse_hessian
    curvature = dot(move, bfgs.gradient_change, n)
    if not (bfgs.has_moved and curvature > 0):
        return
    for i in range(n):
        image[i] = dot(inverse[i], bfgs.gradient_change, n)
    expected = dot(image, bfgs.gradient_change, n)
    scale = curvature / expected
    if bfgs.iterations > 1:  # too large a matrix corrects itself quickly, and too small a one not
        scale = min(max(scale, 1.0), 4.0)
    weight = 1 + scale * expected / curvature
    for i in range(n):
        for j in range(n):
            change = weight * move[i] * move[j] - scale * (image[i] * move[j] + move[i] * image[j])
            inverse[i, j] = scale * inverse[i, j] + change / curvature


@inner
def _aim(bfgs: Bfgs, n: int) -> float:
    """Starts a line search. Returns its first trial, or 0 if no direction leads down."""
    for i in range(n):
        step = -dot(bfgs.inverse_hessian[i], bfgs.gradient, n)
        bfgs.direction[i] = 0.0 if abs(bfgs.point[i]) >= 1 and step * bfgs.point[i] > 0 else step
    bfgs.slope = dot(bfgs.direction, bfgs.gradient, n)
    bfgs.phase, bfgs.backtracks = BACKTRACK, 0
    bfgs.length = bfgs.shorter = bfgs.longer = 0.0
    bfgs.length_cost = bfgs.shorter_cost = bfgs.cost
    norm = math.sqrt(dot(bfgs.direction, bfgs.direction, n))
    if not (bfgs.slope < 0 and norm > 0):
        return 0.0
    return min(1.0, 2 / norm) if bfgs.iterations else bfgs.move_length / norm


@inner
def _next_trial(bfgs: Bfgs, cost: float) -> float:
    """Takes the last trial's cost. Returns 0 when the line search is over."""
    trial, is_better = bfgs.trial, cost < bfgs.length_cost
    if is_better:
        bfgs.shorter, bfgs.shorter_cost = bfgs.length, bfgs.length_cost
        bfgs.length, bfgs.length_cost = trial, cost
    else:
        bfgs.longer, bfgs.longer_cost = trial, cost
    if bfgs.phase == REFINE:
        return 0.0
    if bfgs.phase == BACKTRACK:
        share = (cost - bfgs.cost) / (bfgs.slope * trial)  # a half at a parabola's lowest point
        lowest = trial / (2 * (1 - share))
        if not is_better:
            bfgs.backtracks += 1
            return max(0.05 * trial, lowest) if bfgs.backtracks <= MOST_BACKTRACKS else 0.0
        if 0.4 < share < 0.6:
            return 0.0
        if share <= 0.4 and not bfgs.longer:
            bfgs.phase = REFINE
            return lowest
    if not bfgs.longer:
        bfgs.phase = EXTEND
        return 3 * trial
    bfgs.phase = REFINE
    rises = bfgs.shorter_cost - bfgs.length_cost, bfgs.longer_cost - bfgs.length_cost
    return vertex(bfgs.shorter, bfgs.length, bfgs.longer, rises[0], rises[1])


@inner
def _end_iteration(bfgs: Bfgs, n: int) -> None:
    fall = bfgs.cost - bfgs.length_cost
    bfgs.phase, bfgs.has_moved, bfgs.cost = GRADIENT, fall > 0, bfgs.length_cost
    if bfgs.has_moved:
        for i in range(n):
            reached = inside(bfgs.point[i] + bfgs.length * bfgs.direction[i])
            bfgs.move[i], bfgs.point[i] = reached - bfgs.point[i], reached
        bfgs.iterations += 1
        bfgs.move_length = math.sqrt(dot(bfgs.move, bfgs.move, n))
    bfgs.recent_fall = max(fall, 0.4 * bfgs.recent_fall)

    behind = bfgs.cost - bfgs.rival
    if behind > 0 and (bfgs.recent_fall < 2e-3 * behind or not bfgs.has_moved):
        bfgs.is_running = False
    elif fall <= 1e-14 * abs(bfgs.cost) or bfgs.move_length < (2e-13 if bfgs.is_central else 2e-8):
        bfgs.is_running = not bfgs.is_central and bfgs.slope < 0
        bfgs.is_central, bfgs.has_moved = True, False
