"""Validates a network as it learns, and keeps the weights that have done best."""

import math
from typing import Any

from torch import nn

from rlyard.contract import Training
from rlyard.families.control.monitors import Curve
from rlyard.families.control.neural.network import greedy
from rlyard.families.control.tasks import Task
from rlyard.families.control.trial import Trial
from rlyard.learn.networks import weights_of


class Validator:
    CHECKPOINTED = ("curve", "best", "best_return")

    def __init__(self, network: nn.Module, settings: Any, task: Task, job: Training) -> None:
        """`settings` has `steps`, `validations` and `stop_at`."""
        self._network, self._trial, self._stop_at = network, Trial.of(task), settings.stop_at
        self.curve = Curve(job, task.name, settings.steps, settings.validations, self._validate)
        self.best, self.best_return = weights_of(network), -math.inf

    @property
    def is_satisfied(self) -> bool:
        return self._stop_at is not None and self.best_return >= self._stop_at

    def validate_if_due(self, steps_taken: int) -> None:
        """Once for each point of the curve that the steps have reached."""
        self.curve.passed(0)
        while self.curve.steps < steps_taken:
            self.curve.passed(1)

    def finish(self) -> dict[str, Any]:
        """Validates the last weights too, and returns the best."""
        self.curve.run_ended()
        return self.best

    def _validate(self) -> float:
        mean_return = self._trial.mean_return(greedy(self._network))
        if mean_return >= self.best_return:
            self.best, self.best_return = weights_of(self._network), mean_return
        return mean_return
