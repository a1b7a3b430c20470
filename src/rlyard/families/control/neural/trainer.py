"""A network's episodes on one task, and the weights that have validated best."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import Field, PositiveInt

from rlyard.contract import InputError, Scoring, Training, Weights
from rlyard.families.control.abilities import DISCRETE_ACTIONS
from rlyard.families.control.episodes import Episodes
from rlyard.families.control.monitors import Curve
from rlyard.families.control.neural.network import build_network, greedy
from rlyard.families.control.stored import stored_solver, untrained_tasks
from rlyard.families.control.tasks import Task
from rlyard.families.control.trial import Trial
from rlyard.families.control.views import Policy, Solver, TaskView
from rlyard.learn.networks import weights_of
from rlyard.learn.parts import PartedSettings, split_parts


class NeuralSettings(PartedSettings):
    steps: int = Field(ge=0)
    """Training steps on each task."""
    lanes: int = Field(16, ge=1, le=4096)
    """Environments that run side by side."""
    hidden: list[PositiveInt] = Field([64, 64])
    """The widths of the network's layers."""
    validations: int = Field(10, ge=1)
    """Points on the learning curve. The best one's weights are kept."""
    stop_at: float | None = None
    """A validation return that ends training, or null."""


class Trainer:
    CHECKPOINTED = ("network", "rng", "envs", "curve", "best", "best_return")

    def __init__(self, settings: NeuralSettings, task: Task, start: Weights, job: Training) -> None:
        self._settings, self._job, self._trial = settings, job, Trial.of(task)
        self.network = build_network(task, settings.hidden, job.seed, start).to(job.device)
        self.rng = np.random.default_rng(job.seed)
        self.curve = Curve(job, task.name, settings.steps, settings.validations, self._validate)
        self.envs = Episodes([task.make_env() for _ in range(settings.lanes)], self.rng)
        self.best, self.best_return = weights_of(self.network), -math.inf

    def rounds(self, state: Any) -> Iterator[int]:
        """Yields the steps taken, once for each step of the environments, until training is over.
        `state` is what else a checkpoint has to hold."""
        settings = self._settings
        rounds = math.ceil(settings.steps / settings.lanes)
        for _ in self._job.resumable(rounds, [self, state], self._trial.name):
            if settings.stop_at is None or self.best_return < settings.stop_at:
                self.curve.passed(0)
                yield self.envs.steps
        self.curve.run_ended()

    def log(self) -> None:
        """Validates, if the latest steps have passed a point of the curve."""
        while self.curve.steps < self.envs.steps:
            self.curve.passed(1)

    def _validate(self) -> float:
        mean_return = self._trial.mean_return(greedy(self.network))
        if mean_return >= self.best_return:
            self.best, self.best_return = weights_of(self.network), mean_return
        return mean_return


def network_solver(settings: NeuralSettings, weights: Weights | None, job: Scoring) -> Solver:
    if weights is not None:
        return stored_solver(weights, job)
    names = untrained_tasks(settings, DISCRETE_ACTIONS, job)

    def untrained(task: TaskView) -> Policy | None:
        if task.name not in names:
            return None
        hidden = settings.for_task(task.name).hidden
        return greedy(build_network(task, hidden, job.seed, {}).to(job.device))

    return untrained


def check_network_start(settings: NeuralSettings, weights: Weights) -> None:
    for name, part in split_parts(weights).items():
        is_network, hidden = "hidden" in part, settings.for_task(name).hidden
        if name in (settings.tasks or ()) and not is_network:
            raise InputError(f"its part for {name} is not a network")
        if is_network and name in (settings.tasks or [name]) and part["hidden"].tolist() != hidden:
            widths = part["hidden"].tolist()
            raise InputError(f"its part for {name} is another network: hidden is {widths}")
