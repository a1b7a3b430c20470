"""Checks the answers that solvers give as arrays, and says whose answers the figures show."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlyard.contract import InvalidAnswer, Scoring
from rlyard.learn.arrays import as_array

Shape = tuple[int | None, ...]  # None allows any length


def checked_numbers(answer: Any, shape: Shape, what: str) -> NDArray[np.float64]:
    """Copies the answer, if it is numbers of this shape and none is NaN. `what` names them."""
    try:
        array = np.asarray(as_array(answer))
    except (ValueError, TypeError, RuntimeError):  # as for rows of unequal lengths
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        raise InvalidAnswer(f"returned {answer!r:.40} as its {what}, and not numbers")
    if array.ndim != len(shape) or any(
        wanted not in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    ):
        expected = str(shape).replace("None", "any")
        raise InvalidAnswer(f"returned {what} of the shape {array.shape}, not {expected}")
    if np.isnan(array).any():
        raise InvalidAnswer(f"returned NaN in its {what}")
    return array.astype(np.float64, order="C")


def checked_choices(answer: Any, shape: Shape, count: int, what: str) -> NDArray[np.int64]:
    """Copies the answer, if it is whole numbers of this shape, from 0 and below `count`."""
    numbers = checked_numbers(answer, shape, what)
    is_wrong = (numbers < 0) | (numbers >= count) | (numbers != numbers.round())
    if is_wrong.any():
        rule = f"only the whole numbers from 0 to {count - 1} are legal"
        raise InvalidAnswer(f"returned {numbers[is_wrong][0]:g} in its {what}; {rule}")
    return numbers.astype(np.int64)


def is_agents_test(job: Scoring) -> bool:
    """Tells an agent's test stage, whose folder is its seed's, from any other scoring."""
    return job.out.name == str(job.seed)
