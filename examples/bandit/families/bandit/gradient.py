"""REINFORCE on a softmax over the arms."""

import numpy as np
from pydantic import Field

from rlyard.contract import AgentSettings, Scoring, Training, Weights

from .scoring import Solver


class Settings(AgentSettings):
    pulls: int = Field(ge=0)
    learning_rate: float = Field(gt=0)


def train(settings: Settings, job: Training) -> Weights:
    machines = np.load(job.data["generated"] / "machines.npy")
    generator = np.random.default_rng(job.seed)
    logits = job.initial_weights["preferences"].copy() if job.initial_weights else np.zeros(4)
    for pull in job.resumable(settings.pulls, [logits, generator]):
        chances = np.exp(logits) / np.exp(logits).sum()
        arm = generator.choice(4, p=chances)
        advantage = generator.choice(machines)[arm] - machines.mean()
        logits += settings.learning_rate * advantage * (np.eye(4)[arm] - chances)
        if pull % 20 == 0:
            job.record(pull, payout=machines.mean(axis=0) @ chances)
    return {"preferences": logits}


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> Solver:
    """Draws each arm from the softmax, as in training."""
    odds = np.exp(weights["preferences"]) if weights else np.ones(4)
    generator = np.random.default_rng(job.seed)
    return lambda: generator.choice(4, p=odds / odds.sum())
