"""Tries a task's environment before any training."""

from collections.abc import Iterator

import numpy as np

from rlyard.contract import InputError, MethodError
from rlyard.families.control.problem.envs.actions import random_actions
from rlyard.families.control.problem.envs.making import DEFAULT_LIMIT, Env, make_env
from rlyard.families.control.problem.episodes import Episodes
from rlyard.families.control.settings import Rules

REPEATED_STEPS = 300  # that have to come out the same twice
STEPS_A_START = 30  # so that several resets are seen


def task_key(split: str, name: str) -> str:
    return f"params.yaml: control.data.{split}.tasks.{name}"


def first_env(split: str, name: str, given: Rules) -> tuple[Rules, Env]:
    """The task's rules with its full id, and an environment that has taken a step."""
    rules, key = given.model_copy(update={"id": given.id or name}), task_key(split, name)
    try:
        env = make_env(rules, name=key)
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
    except Exception as error:
        raise MethodError(f"{key}: {error or type(error).__name__}") from error
    next(_random_play(env, 1, seed=0))
    if spec := env.unwrapped.spec:  # an id with no version stands for the latest
        module, colon, _ = str(rules.id).rpartition(":")
        rules = rules.model_copy(update={"id": module + colon + spec.id})
    return rules, env


def obeys_seed(used: Env, new: Env) -> bool:
    """Whether the same seeds and actions give the same episodes, whatever came before. The two
    take turns, as in training, which shows a generator or a state that they share."""
    trials = [(STEPS_A_START, seed) for seed in range(REPEATED_STEPS // STEPS_A_START)]
    return all(
        ours == theirs
        for trial in [*trials, (REPEATED_STEPS, 0)]
        for ours, theirs in zip(_random_play(used, *trial), _random_play(new, *trial), strict=True)
    )


def outlasts_default_limit(env: Env) -> bool:
    """Whether it has no limit that can be read, and a random episode meets the one put on it."""
    if env.get_wrapper_attr("has_limit"):
        return False
    return not any(is_over for *_, is_over in _random_play(env, DEFAULT_LIMIT - 1, 0))


def _random_play(env: Env, steps: int, seed: int) -> Iterator[tuple[bytes, float, bytes, bool]]:
    rng = np.random.default_rng(seed)
    episodes = Episodes([env], rng)
    for _ in range(steps):
        episodes.begin()
        observations, masks = episodes.observe()
        [step] = episodes.step(random_actions(env.action_space, 1, masks, rng))
        following = np.asarray(step.following).tobytes()
        yield observations.tobytes(), step.reward, following, step.episode.is_over
