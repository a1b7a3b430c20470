"""Bees fetch honey on a grid. They never meet, so the world is a table of one bee's states."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
SIDE, HIVE, HONEY, TICKS = 10, (5, 9), (3, 0), 200
COLLECTED, DELIVERED, IDLE = 200, 2000, -1
HEADINGS = ((0, -1), (1, 0), (0, 1), (-1, 0))
LEFT, RIGHT, FORWARD = ACTIONS = range(3)
SHAPE = (SIDE, SIDE, len(HEADINGS), 2)  # a state is x, y, the heading and the load
START = int(np.ravel_multi_index((*HIVE, 0, 0), SHAPE))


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


def fly(policy: Callable[[Ints, Ints], Ints], count: int) -> tuple[Ints, Ints]:
    """Each bee's pay, and its states. A bee senses its x, y, heading and load, and the tick."""
    following, pay = meadow()
    states, earned = [np.full(count, START)], np.zeros(count, np.int64)
    for tick in range(TICKS):
        senses = np.stack([*np.unravel_index(states[-1], SHAPE), np.full(count, tick)], 1)
        actions = policy(np.arange(count), senses)
        earned += pay[states[-1], actions]
        states.append(following[states[-1], actions])
    return earned, np.array(states)


def greedy(values: NDArray[Any], seed: int) -> Callable[[Ints, Ints], Ints]:
    """A policy from [ticks or 1, tables, states, actions]. Bees take the tables in turn, and draw
    their ties."""
    rng = np.random.default_rng(seed)

    def choose(bees: Ints, senses: Ints) -> Ints:
        *state, tick = senses.T
        options = values[
            tick % len(values), bees % values.shape[1], np.ravel_multi_index(state, SHAPE)
        ]
        return ((options == options.max(1, keepdims=True)) + rng.random(options.shape)).argmax(1)

    return choose
