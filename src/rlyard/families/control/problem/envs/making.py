"""Makes a task's environment as agents see it: checked, with plain spaces and a time limit."""

import os
from copy import deepcopy
from importlib.util import find_spec
from typing import Any

import gymnasium as gym
from gymnasium import wrappers

from rlyard.contract import InputError
from rlyard.families.control.problem.envs.actions import plain_actions
from rlyard.families.control.problem.envs.car_following import CarFollowing
from rlyard.families.control.problem.envs.checked import Checked
from rlyard.families.control.problem.envs.observations import plain_observations
from rlyard.families.control.problem.envs.snake import Snake
from rlyard.families.control.problem.envs.wells import Wells
from rlyard.families.control.settings import Rules

Env = gym.Env[Any, Any]
DEFAULT_LIMIT = 1000  # steps, for an environment that has none
# Every move is legal in it: its mask only tells which moves change the state.
TAXI = "gymnasium.envs.toy_text.taxi:TaxiEnv"


gym.register("rlyard/Wells-v0", Wells, max_episode_steps=200)  # type: ignore[arg-type]
gym.register("rlyard/Snake-v0", Snake, max_episode_steps=1500)  # type: ignore[arg-type]
gym.register("rlyard/CarFollowing-v0", CarFollowing, max_episode_steps=500)  # type: ignore[arg-type]


def make_env(rules: Rules, render_mode: str | None = None, name: str | None = None) -> Env:
    """`name` is the task's, for messages."""
    full_id, options = str(rules.id), deepcopy(rules.options)
    if render_mode:
        for driver in ("SDL_AUDIODRIVER", "SDL_VIDEODRIVER"):  # pygame would look for devices
            os.environ.setdefault(driver, "dummy")
        options["render_mode"] = render_mode
    given_limit = options.pop("max_episode_steps", None)
    if full_id.startswith("ALE/"):
        env = _atari(full_id, options)
    elif full_id.startswith("MinAtar/"):
        env = _minatar(full_id, options)
    else:
        env = gym.make(full_id, max_episode_steps=-1, disable_env_checker=True, **options)
    spec = gym.registry.get(env.unwrapped.spec.id) if env.unwrapped.spec else None
    outer_limit = rules.max_steps or given_limit or (spec.max_episode_steps if spec else None)
    limits = list(filter(None, [outer_limit, step_limit(env)]))
    is_taxi = spec is not None and spec.entry_point == TAXI
    env = Checked(env, name or full_id, reads_masks=not is_taxi, has_limit=bool(limits))
    env = plain_observations(plain_actions(env), rules.frames)
    env = wrappers.TimeLimit(env, min(limits, default=DEFAULT_LIMIT))
    return wrappers.FrameStackObservation(env, rules.frames) if rules.frames > 1 else env


def step_limit(env: Env) -> int:
    """The shortest time limit at any depth of wrappers, or 0."""
    limits = []
    while isinstance(env, gym.Wrapper):
        if isinstance(env, wrappers.TimeLimit):
            limits.append(env._max_episode_steps)
        env = env.env
    return min(limits, default=0)


def _atari(name: str, options: dict[str, Any]) -> Env:
    """Four frames a step, as 84 by 84 grey bytes, with no sticky actions."""
    _require("atari", "ale_py", "cv2")
    import ale_py

    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
    env = gym.make(name, **{"frameskip": 1, "repeat_action_probability": 0.0, **options})
    return gym.wrappers.AtariPreprocessing(env, grayscale_newaxis=True)


def _minatar(name: str, options: dict[str, Any]) -> Env:
    _require("minatar", "minatar")
    from minatar.gym import register_envs

    if "MinAtar/Breakout-v1" not in gym.registry:
        register_envs()
    return _ForgetLastAction(gym.make(name, **options))


class _ForgetLastAction(gym.Wrapper[Any, Any, Any, Any]):
    """MinAtar's sticky action outlives a reset, so a seed alone would not fix an episode."""

    def reset(self, **arguments: Any) -> Any:
        self.get_wrapper_attr("game").last_action = 0
        return self.env.reset(**arguments)


def _require(extra: str, *modules: str) -> None:
    if not all(find_spec(module) for module in modules):
        raise InputError(f"needs the extra `{extra}`: in the checkout, pip install '.[{extra}]'")
