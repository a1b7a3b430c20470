"""Makes a task's environment, with observations in one of three forms: a state's number, a
vector of floats, or an image with its channels last."""

import math
import os
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces, wrappers

from rlyard.contract import InputError
from rlyard.families.control.envs import pixels
from rlyard.families.control.envs.car_following import CarFollowing
from rlyard.families.control.envs.snake import Snake
from rlyard.families.control.envs.wells import Wells
from rlyard.families.control.settings import Rules

Env = gym.Env[Any, Any]
DEFAULT_LIMIT = 1000  # steps, for an environment that registers none
MOST_STATES = 100_000  # of a tuple of discrete parts that is numbered

gym.register("rlyard/Wells-v0", Wells, max_episode_steps=200)  # type: ignore[arg-type]
gym.register("rlyard/Snake-v0", Snake, max_episode_steps=1500)  # type: ignore[arg-type]
gym.register("rlyard/CarFollowing-v0", CarFollowing, max_episode_steps=500)  # type: ignore[arg-type]


def make_env(rules: Rules, render_mode: str | None = None) -> Env:
    name, options = str(rules.id), dict(rules.options)
    if render_mode:
        for driver in ("SDL_AUDIODRIVER", "SDL_VIDEODRIVER"):  # pygame would look for devices
            os.environ.setdefault(driver, "dummy")
        options["render_mode"] = render_mode
    if name.startswith("ALE/"):
        env = pixels.atari(name, options)
    elif name.startswith("MinAtar/"):
        env = pixels.minatar(name, options)
    else:
        env = gym.make(name, max_episode_steps=-1, disable_env_checker=True, **options)
    if not isinstance(env.action_space, spaces.Discrete):
        raise InputError(f"its actions are {env.action_space}, and only discrete ones are handled")
    if start := int(env.action_space.start):
        actions = spaces.Discrete(env.action_space.n)
        env = wrappers.TransformAction(env, lambda action: action + start, actions)
    env = wrappers.TimeLimit(_plain_observations(env, rules.frames), step_limit(rules))
    return wrappers.FrameStackObservation(env, rules.frames) if rules.frames > 1 else env


def step_limit(rules: Rules) -> int:
    spec = gym.registry.get(str(rules.id).rpartition(":")[2])
    return rules.max_steps or (spec and spec.max_episode_steps) or DEFAULT_LIMIT


def _plain_observations(env: Env, frames: int) -> Env:
    space = env.observation_space
    parts = list(space) if isinstance(space, spaces.Tuple) else [space]
    counted = [part for part in parts if isinstance(part, spaces.Discrete)]
    sizes, starts = [int(part.n) for part in counted], [part.start for part in counted]
    if counted == parts and frames == 1 and math.prod(sizes) <= MOST_STATES:
        if parts == [space] and starts == [0]:
            return env
        return wrappers.TransformObservation(
            env,
            lambda seen: int(np.ravel_multi_index(tuple(np.subtract(seen, starts)), sizes)),
            spaces.Discrete(math.prod(sizes)),
        )
    if isinstance(space, spaces.Box) and len(space.shape) == 3:
        return env
    if not (isinstance(space, spaces.Box) and len(space.shape) == 1):
        env = wrappers.FlattenObservation(env)
    if env.observation_space.dtype == np.float32:
        return env
    return wrappers.DtypeObservation(env, np.float32)
