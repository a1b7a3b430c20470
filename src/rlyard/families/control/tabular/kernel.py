"""Tabular learning, compiled. `act` and `learn` serve an environment in Python; `walk` runs them
on a true model without leaving Numba."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from rlyard.families.control.problem.model import Floats, Model

Ints = NDArray[np.int64]
AGE, STATE, EPISODES, FOUND_AT, OVERFLOWED = range(5)  # the entries of Tables.clock
UNUSED = -1

# Nothing here allocates, and counting references to the tables would take most of the time.
_compiled = njit(cache=True, _nrt=False)
_inlined = njit(cache=True, _nrt=False, forceinline=True)


class Tables(NamedTuple):
    values: Floats  # [states, actions], as are the next four
    legal: NDArray[np.bool_]  # each state's latest mask
    policy: Floats  # epsilon-greedy chances
    visits: Ints
    rewards: Floats  # means
    successors: Ints  # [states, actions, ways], as is the next
    transitions: Ints  # counts
    trail: Ints  # the state and action of each step in this episode
    trail_rewards: Floats
    clock: Ints


class Rule(NamedTuple):
    epsilon: float
    learning_rate: float
    discount: float
    horizon: int  # steps of real rewards in a target


@_inlined
def act(tables: Tables, state: int, epsilon: float, draw: float) -> int:
    """Refreshes the state's row of the policy, in which ties share alike, and draws from it."""
    values, legal, policy = tables.values, tables.legal, tables.policy
    actions, best, options, ties, last = values.shape[1], _best(tables, state), 0, 0, 0
    for action in range(actions):
        if legal[state, action]:
            options, ties, last = options + 1, ties + (values[state, action] == best), action
    floor, bonus, chosen = epsilon / options, (1 - epsilon) / ties, 0
    for action in range(actions):
        chance = floor + bonus * (values[state, action] == best)
        policy[state, action] = chance if legal[state, action] else 0.0
        draw -= policy[state, action]
        chosen += draw >= 0
    return min(chosen, last)


@_inlined
def learn(
    tables: Tables, rule: Rule, state: int, action: int, reward: float, following: int, cut: bool
) -> None:
    """After termination `following` is the number of states. A `cut` episode is valued on."""
    values, trail, rewards = tables.values, tables.trail, tables.trail_rewards
    _count(tables, state, action, reward, following)
    age, ended = tables.clock[AGE], following == len(values)
    trail[age, 0], trail[age, 1], rewards[age] = state, action, reward
    is_last, oldest = ended or cut, age + 1 - rule.horizon
    if is_last or oldest >= 0:
        target = 0.0 if ended else _best(tables, following)
        for step in range(age, max(oldest, 0) - 1, -1):
            target = rewards[step] + rule.discount * target
            if is_last or step == oldest:
                old = values[trail[step, 0], trail[step, 1]]
                values[trail[step, 0], trail[step, 1]] = old + rule.learning_rate * (target - old)
    tables.clock[AGE] = 0 if is_last else age + 1
    tables.clock[EPISODES] += is_last


@_compiled
def walk(tables: Tables, rule: Rule, model: Model, draws: Floats, best_return: float) -> None:
    """A step for each row of `draws`. Notes the episode after which the greedy path first earns
    `best_return`, unless that is NaN."""
    clock, limit = tables.clock, len(tables.trail)
    state = clock[STATE]
    for step in range(len(draws)):
        draw = draws[step, 1]
        if clock[AGE] == 0:
            state = _start(model.starts, draws[step, 2])
        action, way = act(tables, state, rule.epsilon, draws[step, 0]), 0
        for other in range(model.chances.shape[2] - 1):
            draw -= model.chances[state, action, other]
            way += draw >= 0
        following, cut = model.successors[state, action, way], clock[AGE] + 1 == limit
        learn(tables, rule, state, action, model.rewards[state, action, way], following, cut)
        state = following
        is_watched = clock[AGE] == 0 and clock[FOUND_AT] == 0 and not np.isnan(best_return)
        if is_watched and _greedy_return(tables, model, limit) >= best_return - 1e-9:
            clock[FOUND_AT] = clock[EPISODES]
    clock[STATE] = state


@_inlined
def _best(tables: Tables, state: int) -> Any:
    best = -np.inf
    for action in range(tables.values.shape[1]):
        if tables.legal[state, action]:
            best = max(best, tables.values[state, action])
    return best


@_inlined
def _count(tables: Tables, state: int, action: int, reward: float, following: int) -> None:
    successors, rewards = tables.successors, tables.rewards
    tables.visits[state, action] += 1
    rewards[state, action] += (reward - rewards[state, action]) / tables.visits[state, action]
    way, ways = 0, successors.shape[2]
    while way < ways and UNUSED != successors[state, action, way] != following:
        way += 1
    if way == ways:
        tables.clock[OVERFLOWED] = 1
    else:
        successors[state, action, way] = following
        tables.transitions[state, action, way] += 1


@_inlined
def _start(chances: Floats, draw: float) -> int:
    chosen = 0
    for state in range(len(chances)):
        if chances[state] > 0:
            chosen, draw = state, draw - chances[state]
            if draw < 0:
                break
    return chosen


@_compiled
def _greedy_return(tables: Tables, model: Model, limit: int) -> float:
    values, state, total = tables.values, _start(model.starts, 0.0), 0.0
    for _ in range(limit):
        action, best = 0, _best(tables, state)
        while values[state, action] < best or not tables.legal[state, action]:
            action += 1
        total += model.rewards[state, action, 0]
        state = model.successors[state, action, 0]
        if state == len(values):
            break
    return total
