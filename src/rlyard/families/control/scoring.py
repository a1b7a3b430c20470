"""Scores a policy: exactly where the task has a model, and otherwise on the split's episodes."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlyard.contract import Scoring
from rlyard.families.control.envs.making import Env, make_env
from rlyard.families.control.episodes import Loop, Monitor, Policy
from rlyard.families.control.monitors import Progress, Scores
from rlyard.families.control.tabular.model import exact_scores
from rlyard.families.control.tasks import Task

MOST_LANES = 32


class Trial:
    """A task's fixed episodes. Its environments are made once, which for Atari takes seconds."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.envs = [make_env(task.rules) for _ in task.seeds[:MOST_LANES]]

    def scores(self, policy: Policy, *monitors: Monitor) -> dict[str, dict[str, float]]:
        task, scores = self.task, Scores()
        shaken = with_noise(policy, task.rules.test_epsilon, task.actions, task.seeds[0])
        Loop(self.envs, task.seeds, [scores, *monitors]).run(shaken)
        return {str(number): values for number, values in sorted(scores.by_episode.items())}

    def mean_return(self, policy: Policy) -> float:
        return float(np.mean([values["return"] for values in self.scores(policy).values()]))


def with_noise(policy: Policy, epsilon: float, actions: int, seed: int) -> Policy:
    rng = np.random.default_rng(seed)

    def shaken(observations: NDArray[Any], envs: Sequence[Env]) -> Any:
        random = rng.integers(actions, size=len(envs))
        return np.where(rng.random(len(envs)) < epsilon, random, policy(observations, envs))

    return shaken if epsilon else policy


def score_policy(job: Scoring, task: Task, policy: Policy, untrained: bool = False) -> None:
    started = time.process_time()
    if task.model:
        chances = np.eye(task.actions)[policy(np.arange(task.states), [])]
        return score_chances(job, task, chances, started, untrained)
    scores = Trial(task).scores(policy, Progress(job, len(task.seeds), task.name))
    job.record(task.name, scores, cpu_seconds=time.process_time() - started, untrained=untrained)


def score_chances(
    job: Scoring, task: Task, chances: NDArray[Any], started: float, untrained: bool = False
) -> None:
    """`chances` is [states, actions], or has such a table for each step."""
    assert task.model
    epsilon = task.rules.test_epsilon
    scores = exact_scores(task.model, (1 - epsilon) * chances + epsilon / task.actions, task.limit)
    seconds = time.process_time() - started
    job.record(task.name, {"exact": scores}, cpu_seconds=seconds, untrained=untrained)
