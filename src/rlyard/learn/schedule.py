"""When a training run validates."""

import math
from collections.abc import Callable

from rlyard.contract import Training


def validation_steps(steps: int, validations: int) -> list[int]:
    """0, and then that many steps at even intervals up to the last. Some may be equal."""
    return [steps * k // validations for k in range(validations + 1)]


class Curve:
    """Records a task's validation return at even intervals of the training steps taken."""

    CHECKPOINTED = ("steps", "recorded")

    def __init__(
        self, job: Training, task: str, steps: int, points: int, validate: Callable[[], float]
    ) -> None:
        self._job, self._name, self._validate = job, f"{task}/return", validate
        self._every, self.steps, self.recorded = max(1, math.ceil(steps / points)), 0, -1

    def passed(self, steps: int) -> None:
        self.steps += steps
        if self.steps // self._every > self.recorded // self._every:
            self._record()

    def run_ended(self) -> None:
        if self.steps > self.recorded:
            self._record()

    def _record(self) -> None:
        self.recorded = self.steps
        self._job.record(self.steps, **{self._name: self._validate()})
