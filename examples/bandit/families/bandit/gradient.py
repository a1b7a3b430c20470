"""REINFORCE on a softmax over the arms."""

import numpy as np
from pydantic import Field

from rlyard.contract import AgentSettings, Training, Weights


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
