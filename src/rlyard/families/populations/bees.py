"""Bees fetch honey on a grid. They never meet, so the world is a table of one bee's states."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from rlyard.files.animation import as_picture, paint

Ints = NDArray[np.int64]
SIDE, HIVE, HONEY, TICKS = 10, (5, 9), (3, 0), 200
COLLECTED, DELIVERED, IDLE = 200, 2000, -1
HEADINGS = ((0, -1), (1, 0), (0, 1), (-1, 0))
LEFT, RIGHT, FORWARD = ACTIONS = range(3)
SHAPE = (SIDE, SIDE, len(HEADINGS), 2)  # a state is x, y, the heading and the load
START = int(np.ravel_multi_index((*HIVE, 0, 0), SHAPE))
_CELL = 40
PAINTS = {"Meadow": (236, 240, 228), "Hive": (168, 124, 88), "Honey": (242, 200, 15)}
EMPTY_PAINT, LOADED_PAINT = "#282828", "#f0701d"


@cache
def meadow() -> tuple[Ints, Ints]:
    """The next state and the pay, for each state and action."""
    following, pay = np.zeros((2, *SHAPE, len(ACTIONS)), np.int64)
    for x, y, heading, load, action in np.ndindex(following.shape):
        steps = np.multiply(HEADINGS[heading], action == FORWARD)
        place = tuple(np.clip(steps + np.array([x, y]), 0, SIDE - 1))
        facing = (heading + {LEFT: -1, RIGHT: 1, FORWARD: 0}[action]) % len(HEADINGS)
        arrives, key = place == (HIVE if load else HONEY), (x, y, heading, load, action)
        following[key] = np.ravel_multi_index((*place, facing, load ^ arrives), SHAPE)
        pay[key] = (DELIVERED if load else COLLECTED) if arrives else IDLE
    return following.reshape(-1, len(ACTIONS)), pay.reshape(-1, len(ACTIONS))


def fly(values: NDArray[Any], rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Each bee's pay, and its states. `values` is [ticks or 1, bees, states, actions]. Bees are
    greedy, and draw their ties."""
    (following, pay), bees = meadow(), np.arange(values.shape[1])
    states, earned = [np.full(len(bees), START)], np.zeros(len(bees), np.int64)
    for tick in range(TICKS):
        options = values[tick % len(values), bees, states[-1]]
        actions = ((options == options.max(1, keepdims=True)) + rng.random(options.shape)).argmax(1)
        earned += pay[states[-1], actions]
        states.append(following[states[-1], actions])
    return earned, np.array(states)


def draw_meadow(states: Ints) -> Image.Image:
    """A loaded bee is orange. Each has its own spot in a cell, as they often share one."""
    cells = np.zeros((SIDE, SIDE), int)
    cells[HIVE[::-1]], cells[HONEY[::-1]] = 1, 2
    picture = Image.fromarray(paint(cells, list(PAINTS.values()), side=_CELL))
    pen = ImageDraw.Draw(picture)
    for bee, (x, y, heading, load) in enumerate(np.transpose(np.unravel_index(states, SHAPE))):
        centre = _CELL * (complex(x + 0.5, y + 0.5) + 0.27 * np.exp(2j * np.pi * bee / len(states)))
        corners = centre + complex(*HEADINGS[heading]) * np.array([8, -5 + 5j, -5 - 5j])
        pen.polygon(
            [(c.real, c.imag) for c in corners], LOADED_PAINT if load else EMPTY_PAINT, "white"
        )
    return as_picture(np.asarray(picture))
