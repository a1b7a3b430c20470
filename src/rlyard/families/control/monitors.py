"""A learning curve."""

import math
from collections.abc import Callable

from rlyard.contract import Training


class Curve:
    """Records a validation return at even intervals of training steps."""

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
