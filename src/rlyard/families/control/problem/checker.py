"""Asks a policy for actions, and refuses any that the task does not allow."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from rlyard.contract import InputError, InvalidAnswer
from rlyard.families.control.problem.episodes import Masks
from rlyard.families.control.problem.views import Policy
from rlyard.learn.arrays import as_array

Solving = Callable[[str], AbstractContextManager[None]]  # as `Attempt.solving`


class _InvalidAction(InvalidAnswer):
    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row


def ask(
    policy: Policy,
    observations: NDArray[Any],
    masks: Masks,
    space: spaces.Space[Any],
    solving: Solving,
    instance: Callable[[int], str],
) -> NDArray[Any]:
    """`instance` names a row of the batch, for the message about a fault."""

    def answer(rows: slice) -> NDArray[Any]:
        seen, legal = observations[rows], None if masks is None else masks[rows]
        given = policy(seen.copy(), None if legal is None else legal.copy())
        return _valid(given, len(seen), legal, space)

    try:
        return answer(slice(None))
    except InputError:
        raise
    except _InvalidAction as error:
        with solving(instance(error.row)):
            raise
    except InvalidAnswer:
        with solving(instance(0)):
            raise
    except (Exception, SystemExit) as error:
        for row in range(len(observations)):  # to find the one at fault
            try:
                answer(slice(row, row + 1))
            except (Exception, SystemExit) as alone:
                if type(alone) is type(error):
                    with solving(instance(row)):
                        raise alone from None
        with solving(f"{instance(0)}, in a batch of {len(observations)}"):
            raise


def _valid(given: Any, count: int, masks: Masks, space: Any) -> NDArray[Any]:
    shape = (count, *space.shape)
    try:
        actions = np.array(as_array(given))
    except (ValueError, TypeError, RuntimeError):
        actions = np.array(None)
    if actions.dtype.kind not in "biuf":
        raise InvalidAnswer(f"returned {given!r:.80}, not an action for each observation")
    if actions.shape != shape:
        raise InvalidAnswer(f"returned actions of the shape {actions.shape}, not {shape}")
    if isinstance(space, spaces.Box):
        with np.errstate(over="ignore"):
            actions = actions.astype(np.float32)
        inside = np.isfinite(actions) & (space.low <= actions) & (actions <= space.high)
        _require(inside, actions, f"is outside {space}")
        return actions
    if actions.dtype.kind == "f":
        _require(np.zeros(shape, bool), actions, f"is no whole number, as {space} needs")
    counts = np.ravel(space.n if isinstance(space, spaces.Discrete) else space.nvec)
    actions = actions.astype(np.int64)
    _require((actions >= 0) & (actions < counts), actions, f"is outside {space}")
    if masks is not None:
        options = actions.reshape(count, -1) + np.cumsum(counts) - counts
        _require(np.take_along_axis(masks, options, 1), actions, "the action mask forbids")
    return actions


def _require(holds: NDArray[np.bool_], actions: NDArray[Any], cause: str) -> None:
    if not holds.all():
        row = int(holds.reshape(len(holds), -1).all(1).argmin())
        raise _InvalidAction(row, f"returned the action {actions[row].tolist()}, which {cause}")
