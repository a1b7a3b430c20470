"""Atari and MinAtar, which are extras."""

from importlib.util import find_spec
from typing import Any

import gymnasium as gym

from rlyard.contract import InputError

Env = gym.Env[Any, Any]


def atari(name: str, options: dict[str, Any]) -> Env:
    """Four frames a step, as 84 by 84 grey bytes, with no sticky actions."""
    _require("atari", "ale_py", "cv2")
    import ale_py

    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
    env = gym.make(name, **{"frameskip": 1, "repeat_action_probability": 0.0, **options})
    return gym.wrappers.AtariPreprocessing(env, grayscale_newaxis=True)


def minatar(name: str, options: dict[str, Any]) -> Env:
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
