"""A network's episodes on one task, and the weights that have validated best."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import Field, PositiveInt

from rlyard.contract import Training, Weights
from rlyard.families.control.envs.making import make_env
from rlyard.families.control.episodes import Loop, Monitor
from rlyard.families.control.monitors import Curve
from rlyard.families.control.neural.network import build_network, greedy
from rlyard.families.control.scoring import Trial
from rlyard.families.control.tasks import Task
from rlyard.learn.networks import weights_of
from rlyard.learn.parts import PartedSettings


class NeuralSettings(PartedSettings):
    steps: int = Field(ge=0)
    lanes: int = Field(16, ge=1, le=4096)
    hidden: list[PositiveInt] = Field([64, 64])
    validations: int = Field(10, ge=1)
    stop_at: float | None = None


class Practice:
    CHECKPOINTED = ("network", "rng", "loop", "curve", "best", "best_return")

    def __init__(self, settings: NeuralSettings, task: Task, start: Weights, job: Training) -> None:
        self.settings, self._job, self._trial = settings, job, Trial(task)
        self.network = build_network(task.rules, settings.hidden, job.seed, start).to(job.device)
        self.rng = np.random.default_rng(job.seed)
        self.curve = Curve(job, task.name, settings.steps, settings.validations, self._validate)
        self.loop = Loop([make_env(task.rules) for _ in range(settings.lanes)], self.rng, [])
        self.best, self.best_return = weights_of(self.network), -math.inf

    def rounds(self, learner: Monitor, state: Any) -> Iterator[int]:
        """Yields the steps taken, once for each step of the lanes, until training is over."""
        settings, name = self.settings, self._trial.task.name
        self.loop.monitors = [learner, self.curve]
        for _ in self._job.resumable(
            math.ceil(settings.steps / settings.lanes), [self, state], name
        ):
            if settings.stop_at is None or self.best_return < settings.stop_at:
                yield self.loop.steps
        self.loop.end()

    def _validate(self) -> float:
        mean_return = self._trial.mean_return(greedy(self.network))
        if mean_return >= self.best_return:
            self.best, self.best_return = weights_of(self.network), mean_return
        return mean_return
