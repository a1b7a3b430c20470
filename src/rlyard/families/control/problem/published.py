"""The model that an environment publishes as `P`, and the checks that it keeps to it."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from rlyard.families.control.problem.envs.making import Env
from rlyard.families.control.problem.episodes import Episodes, Masks, Step, stacked
from rlyard.families.control.problem.model import Floats, Model, reachable, value_iteration

RANDOM_STEPS = 5000
PLANNED_STEPS = (1000, 200_000)  # the bounds on three time limits' worth, for each plan
MOST_SIGMAS = 7  # between an outcome's count and what its chance would give
SWEEPS = 300


class Untrue(Exception):
    """The model cannot stand for its environment. The text goes on from "because"."""


def read_model(env: Env) -> Model | None:
    """An action that `P` leaves out ends the episode here; `verified` sees that it is illegal."""
    table = getattr(env.unwrapped, "P", None)
    starts = getattr(env.unwrapped, "initial_state_distrib", None)
    seen, moves = env.observation_space, env.action_space
    if table is None or starts is None:
        return None
    if not (isinstance(seen, Discrete) and isinstance(moves, Discrete)):
        return None
    try:
        return _arrays(table, np.array(starts, float), int(seen.n), int(moves.n))
    except (TypeError, ValueError, IndexError) as error:
        raise Untrue(f"its P does not fit its spaces ({error})") from None


def verified(model: Model, env: Env, limit: int) -> tuple[Masks, int]:
    """The mask of each state, and the time limit, which the environment may shorten by itself.

    Random play seldom lasts, so the model's longest and best episodes are played too.
    """
    rng, steps, ages = np.random.default_rng(0), list[Step](), list[int]()
    lasting = model._replace(rewards=np.ones_like(model.rewards))
    plans = [value_iteration(aim, 0.99, sweeps=SWEEPS) for aim in (lasting, model)]
    planned = int(np.clip(3 * limit, *PLANNED_STEPS))
    for values, count in [(0 * plans[0], RANDOM_STEPS), *((plan, planned) for plan in plans)]:
        episodes = Episodes([env], rng)
        for _ in range(count):
            episodes.begin()
            [state], masks = episodes.observe()
            liking = values[state] + 1e-6 * rng.random(values.shape[1])
            action = np.where(True if masks is None else masks[0], liking, -np.inf).argmax()
            steps += episodes.step([action])
            ages.append(len(steps[-1].episode.actions))
    _check_outcomes(model, steps, ages)
    return _masks(model, env, steps), _limit(steps, ages, limit)


def _arrays(table: Any, starts: Floats, states: int, actions: int) -> Model:
    listed = {(state, action): ways for state, row in _items(table) for action, ways in _items(row)}
    shape = (states, actions, max(map(len, listed.values())))
    chances, successors, rewards = np.zeros(shape), np.full(shape, states), np.zeros(shape)
    for (state, action), ways in listed.items():
        for way, (chance, following, reward, ended) in enumerate(ways):
            if not (ended or 0 <= following < states):
                raise ValueError(f"it leads to the state {following}")
            chances[state, action, way], rewards[state, action, way] = chance, reward
            successors[state, action, way] = states if ended else following
    totals = np.append(chances.sum(2)[chances.any(2)], starts.sum())
    if starts.shape != (states,) or not np.allclose(totals, 1) or chances.min() < 0:
        raise ValueError("its chances, and those of the starts, should add up to 1")
    if not np.isfinite(rewards).all():
        raise ValueError("a reward is NaN or infinite")
    return Model(chances, successors, rewards, starts)


def _items(table: Any) -> Any:
    return table.items() if isinstance(table, Mapping) else enumerate(table)


def _check_outcomes(model: Model, steps: list[Step], ages: list[int]) -> None:
    end = len(model.starts)
    outcomes = Counter(
        (step.observation, step.action, end if step.terminated else step.following, step.reward)
        for step in steps
    )
    tries = Counter((step.observation, step.action) for step in steps)
    for (state, action, following, reward), count in outcomes.items():
        pair = state, action
        pays = np.abs(model.rewards[pair] - reward) <= 1e-6 * abs(reward)  # it may be a float32
        ways = pays & (model.successors[pair] == following)
        if not _is_likely(count, tries[pair], model.chances[pair] @ ways):
            raise Untrue(f"it strays from its P on the action {action} in the state {state}")
    starts = Counter(step.observation for step, age in zip(steps, ages, strict=True) if age == 1)
    for state, count in starts.items():
        if not _is_likely(count, starts.total(), model.starts[state]):
            raise Untrue(f"it strays from its initial_state_distrib in the state {state}")


def _is_likely(count: int, tries: int, chance: float) -> bool:
    spread = np.sqrt(tries * chance * max(0, 1 - chance)) + 1  # a rare outcome has a long tail
    return bool(chance > 0 and abs(count - tries * chance) <= MOST_SIGMAS * spread)


def _limit(steps: list[Step], ages: list[int], limit: int) -> int:
    going = [(age, step) for age, step in zip(ages, steps, strict=True) if not step.terminated]
    cuts = {age for age, step in going if step.truncated}
    limit = min(cuts, default=limit)
    if any(step.truncated != (age == limit) for age, step in going):
        raise Untrue("it cuts episodes short by a rule of its own")
    return limit


def _masks(model: Model, env: Env, steps: list[Step]) -> Masks:
    """From the steps, and for other states from a method `action_mask(state)`, as Taxi has."""
    seen, listed = stacked([step.mask for step in steps]), model.chances.any(2)
    masks, known = np.ones_like(listed), np.full(len(model.starts), seen is None)
    if seen is not None:
        states = [step.observation for step in steps]
        masks[states], known[states] = seen, True
        if (masks[states] != seen).any():
            raise Untrue("its action mask depends on more than the state")
        if (told := _told_masks(env, listed, masks, known)) is not None:
            masks, known = told, np.ones_like(known)
    visited = reachable(model, masks)
    if not known[visited].all():
        raise Untrue(f"the action mask of the state {(visited & ~known).argmax()} was never seen")
    if (masks & ~listed)[visited].any():
        raise Untrue("its P leaves out a legal action")
    return None if seen is None else masks | ~masks.any(1, keepdims=True)


def _told_masks(env: Any, listed: Any, masks: Any, known: Any) -> Masks:
    """The method's masks, or else the actions that `P` lists, if they are the ones seen."""
    try:
        told = np.array([env.unwrapped.action_mask(state) for state in range(len(masks))], bool)
    except Exception:  # there is no such method, or it means something else
        if listed[known].all():
            return None
        told = listed
    return told if told.shape == masks.shape and (told == masks)[known].all() else None
