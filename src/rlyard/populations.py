"""All that your own agent or baseline needs for populations. See docs/populations.md."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlyard.contract import Declined, Training, suggestion
from rlyard.families.populations import DataSettings, bees
from rlyard.families.populations.generate import load
from rlyard.families.populations.trials import (
    TASKS,
    Policy,
    Solver,
    checked_actions,
    curve_points,
    trial,
)
from rlyard.files.faults import training_job

__all__ = ["Declined", "Policy", "Solver", "training_gain", "validate"]


def training_gain(
    solver: Solver, task: str, job: Training, world: int, ticks: int | None = None
) -> float:
    """A species' gain in the training world of this number, over `ticks` or a whole trial. Or the
    bees' mean pay for a whole flight, in their one meadow."""
    if task not in TASKS:
        raise ValueError(f"{task!r} is not a task; {suggestion(task, TASKS)}")
    data, made = _data(job), solver(task)

    def policy(members: NDArray[np.int64], senses: NDArray[Any]) -> NDArray[Any]:
        return checked_actions(made(members, senses), task, len(members))

    if task == "bees":
        return float(bees.fly(policy, data.bees)[0].mean())
    shortened = data.model_copy(update={"ticks": ticks or data.ticks})
    return trial(shortened, task, policy, [data.seed, world, 0, 1])  # apart from any split's


def validate(solver: Solver, job: Training) -> dict[str, float]:
    """Points for `job.record`: the mean gain in each task, in the validation worlds."""
    return curve_points(solver, _data(job), job.name)


def _data(job: Training) -> DataSettings:
    return load(training_job(job).data["generated"])
