"""Stands between an environment and all that reads it, so that nothing it returns is misread."""

import math
from collections.abc import Mapping
from typing import Any, NoReturn

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from rlyard.contract import InputError, MethodError
from rlyard.families.control.problem.envs.actions import choice_counts
from rlyard.families.control.problem.envs.observations import Env, Misfit, copier
from rlyard.learn.arrays import as_array, as_plain

MASK = "action_mask"
LONGEST_VALUE = 200  # characters, in a message


class Checked(gym.Wrapper[Any, Any, Any, Any]):
    """Observations, infos and masks are copies. A mask is a flat array of booleans."""

    def __init__(self, env: Env, name: str, reads_masks: bool, has_limit: bool) -> None:
        super().__init__(env)
        self._name, self._reads_masks, self.has_limit = name, reads_masks, has_limit
        self._copy = copier(env.observation_space)
        self.declared_spaces = env.observation_space, env.action_space
        self._counts = choice_counts(env.action_space)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        try:
            answer = self.env.reset(seed=seed, options=options)
        except Exception as error:
            self._raised("reset", error)
        if not (isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], Mapping)):
            self._refuse("reset", _shown(answer), "Gymnasium asks for (observation, info)")
        return self._observation("reset", answer[0]), self._info("reset", answer[1], False)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        try:
            answer: Any = self.env.step(action)
        except Exception as error:
            self._raised(f"step({_shown(action)})", error)
        is_sequence = isinstance(answer, tuple | list)
        if not is_sequence or len(answer) != 5:
            rule = "Gymnasium asks for 5: observation, reward, terminated, truncated, info"
            self._refuse("step", f"{len(answer)} values" if is_sequence else _shown(answer), rule)
        seen, reward, terminated, truncated, info = answer
        terminated, truncated = self._flag(terminated), self._flag(truncated)
        seen, reward = self._observation("step", seen), self._reward(reward)
        info = self._info("step", info, terminated or truncated)
        return seen, reward, terminated, truncated, info

    def _observation(self, call: str, seen: Any) -> Any:
        try:
            return self._copy(seen)
        except Misfit as misfit:
            what = f"the observation {_shown(seen)}, which {misfit}"
            self._refuse(call, what, f"its space is {_shown(self.observation_space)}")

    def _reward(self, reward: Any) -> float:
        try:
            given = as_array(reward)
            number = given.item() if isinstance(given, np.ndarray) else given
            if math.isfinite(number):
                return float(number)
        except (TypeError, ValueError, RuntimeError, OverflowError):
            pass
        self._refuse("step", f"the reward {_shown(reward)}", "it should be one finite number")

    def _flag(self, flag: Any) -> bool:
        if flag is not False and (np.size(flag) != 1 or flag not in (False, True)):
            self._refuse("step", f"{_shown(flag)} as terminated or truncated", "give True or False")
        return bool(flag)

    def _info(self, call: str, given: Any, is_last: bool) -> dict[str, Any]:
        if not isinstance(given, dict | Mapping):
            self._refuse(call, f"the info {_shown(given)}", "it should be a dict")
        info = dict(given)
        mask = info.pop(MASK, None)
        if mask is not None and self._reads_masks:
            info[MASK] = self._mask(call, mask, is_last)
        return info

    def _mask(self, call: str, given: Any, is_last: bool) -> Any:
        if not self._counts:
            rule = f"actions in {self.action_space} take no mask"
            self._refuse(call, f"the {MASK} {_shown(given)}", rule)
        mask = _flat(given, self.action_space)
        if mask.shape != (sum(self._counts),) or not ((mask == 0) | (mask == 1)).all():
            options = f"{sum(self._counts)} options of {self.action_space}"
            rule = f"it should hold 0 or 1 for each of the {options}"
            self._refuse(call, f"the {MASK} {_shown(given)}", rule)
        mask = mask.astype(bool)
        if np.logical_or.reduceat(mask, np.cumsum([0, *self._counts[:-1]])).all():
            return mask
        if not is_last:
            self._refuse(call, f"the {MASK} {_shown(given)}", "it leaves no legal action")
        return np.ones_like(mask)

    def _refuse(self, call: str, what: str, rule: str) -> NoReturn:
        raise InputError(f"{self._name}: its {call} returned {what}; {rule}") from None

    def _raised(self, call: str, error: Exception) -> NoReturn:
        cause = f"{type(error).__name__}: {error}"
        if "values to unpack" in cause or "unexpected keyword argument" in cause:
            cause += (
                "; in Gymnasium, reset(seed=, options=) returns 2 values and step returns 5,"
                " where the old Gym had 1 and 4"
            )
        raise MethodError(f"{self._name}: its {call} raised {cause}") from error


def _flat(mask: Any, space: Any) -> Any:
    """Gymnasium gives the mask of several choices as a tuple or a dict, and others join them."""
    if isinstance(mask, Mapping) and isinstance(space, spaces.Dict):
        return np.concatenate([_flat(mask.get(key), part) for key, part in space.items()])
    if isinstance(mask, tuple | list) and mask and not np.isscalar(mask[0]):
        return np.concatenate([_flat(part, None) for part in mask])
    return np.array(mask).ravel()


def _shown(value: Any) -> str:
    text = " ".join(repr(as_plain(value)).split())
    return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}..."
