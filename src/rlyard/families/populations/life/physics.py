"""One tick of the world, compiled. A body is a row of numbers, and a dead one has no kind."""

from math import cos, sin

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
KIND, X, Y, HEADING, ENERGY, GAIN = range(6)  # the columns of a body
NOTHING, ROCK, PLANT, HERBIVORE, PREDATOR = range(5)  # from herbivores on, each eats the one before
GROWN, ARRIVED, SPENT, WASTED = range(4)  # the ledger: two ways in, and two ways out
RADII = np.array([0.0, 20.0, 10.0, 7.0, 10.0])
COLOURS = np.array([[0, 0, 0], [0.5, 0.5, 0.5], [0, 1, 0], [0, 0, 1], [1, 0, 0]])
SENSES, FULL = 10, 200.0  # a creature's energy is sensed as a share of FULL
FASTEST, FLYING = 10.0, 5.0
ANTENNA, ANTENNA_ANGLE, ANTENNA_REACH = 30.0, 0.55, 14.0
BITE, DIGESTED, BRUISE = 6.0, 0.8, 1.0


@njit(cache=True, inline="always")
def _is_near(bodies: Floats, other: int, x: float, y: float, reach: float, side: float) -> bool:
    across, down = abs(bodies[other, X] - x), abs(bodies[other, Y] - y)
    across, down = min(across, abs(side - across)), min(down, abs(side - down))
    return across**2 + down**2 < (reach + RADII[int(bodies[other, KIND])]) ** 2


@njit(cache=True)
def sense(bodies: Floats, creatures: NDArray[np.int64], side: float) -> Floats:
    """Red, green and blue at the body, the left antenna and the right one; then energy."""
    senses = np.zeros((len(creatures), SENSES))
    for row, me in enumerate(creatures):
        x, y, heading = bodies[me, X], bodies[me, Y], bodies[me, HEADING]
        senses[row, -1] = min(1, bodies[me, ENERGY] / FULL)
        for other in range(len(bodies)):
            kind = int(bodies[other, KIND])
            if not kind or other == me:
                continue
            if not _is_near(bodies, other, x, y, ANTENNA + ANTENNA_REACH, side):
                continue
            for organ, angle in enumerate((0.0, -ANTENNA_ANGLE, ANTENNA_ANGLE)):
                length = ANTENNA if organ else 0.0
                reach = ANTENNA_REACH if organ else RADII[int(bodies[me, KIND])]
                tip = x + length * cos(heading + angle), y + length * sin(heading + angle)
                if _is_near(bodies, other, tip[0] % side, tip[1] % side, reach, side):
                    for colour in range(3):
                        place = 3 * organ + colour
                        senses[row, place] = max(senses[row, place], COLOURS[kind, colour])
    return senses


@njit(cache=True)
def move(
    bodies: Floats, creatures: NDArray[np.int64], actions: Floats, side: float, ledger: Floats
) -> None:
    """An action is a turn and a speed. A flying creature touches nothing."""
    for row, me in enumerate(creatures):
        kind, speed = int(bodies[me, KIND]), min(max(actions[row, 1], -FASTEST), FASTEST)
        heading = (bodies[me, HEADING] + min(max(actions[row, 0], -np.pi), np.pi)) % (2 * np.pi)
        x = (bodies[me, X] + speed * cos(heading)) % side
        y = (bodies[me, Y] + speed * sin(heading)) % side
        bodies[me, X], bodies[me, Y], bodies[me, HEADING] = x, y, heading
        cost, fed = RADII[kind] * (0.001 + (1 + abs(speed)) ** 3 / 10_000), 0.0
        for other in range(len(bodies) if abs(speed) < FLYING else 0):
            met = int(bodies[other, KIND])
            if met in (ROCK, kind - 1) and _is_near(bodies, other, x, y, RADII[kind], side):
                bite = 0.0 if met == ROCK else min(BITE, max(0.0, bodies[other, ENERGY]))
                bodies[other, ENERGY] -= bite
                bodies[other, GAIN] -= bite
                fed, cost = fed + bite, cost + BRUISE * (met == ROCK)
        bodies[me, ENERGY] += DIGESTED * fed - cost
        bodies[me, GAIN] += DIGESTED * fed - cost
        ledger[SPENT] += cost
        ledger[WASTED] += (1 - DIGESTED) * fed
