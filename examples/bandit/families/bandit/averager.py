"""Epsilon-greedy play on each arm's average payout."""

import numpy as np
from pydantic import Field

from rlyard.contract import AgentSettings, Scoring, Training, Weights

from .scoring import Solver


class Settings(AgentSettings):
    pulls: int = Field(ge=0)
    exploration: float = Field(ge=0, le=1)


def train(settings: Settings, job: Training) -> Weights:
    machines = np.load(job.data["generated"] / "machines.npy")
    generator, counts = np.random.default_rng(job.seed), np.zeros(4)
    averages = job.initial_weights["preferences"].copy() if job.initial_weights else np.zeros(4)
    for pull in job.resumable(settings.pulls, [averages, counts, generator]):
        explores = generator.random() < settings.exploration
        arm = generator.integers(4) if explores else averages.argmax()
        counts[arm] += 1
        averages[arm] += (generator.choice(machines)[arm] - averages[arm]) / counts[arm]
        if pull % 20 == 0:
            job.record(pull, payout=machines[:, averages.argmax()].mean())
    return {"preferences": averages}


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> Solver:
    """Pulls the arm with the best average, and draws among arms that tie."""
    averages = weights["preferences"] if weights else np.zeros(4)
    return lambda: np.random.choice(np.flatnonzero(averages == averages.max()))
