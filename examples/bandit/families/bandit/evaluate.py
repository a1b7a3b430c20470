"""Scores a choice of arm on the test machines."""

import time

import numpy as np

from rlyard.contract import AgentSettings, Scoring, Weights


def evaluate(settings: AgentSettings, weights: Weights, job: Scoring) -> None:
    score(job, weights["preferences"])
    score(job, np.zeros(4), untrained=True)


def score(job: Scoring, preferences: np.ndarray, untrained: bool = False) -> None:
    """Plays the most preferred arm, and splits the play between arms that tie."""
    machines = np.load(job.data["generated"] / "machines.npy")
    started = time.process_time()
    payouts = machines[:, preferences == preferences.max()].mean(axis=1)
    scores = {str(machine): {"payout": payout} for machine, payout in enumerate(payouts)}
    job.record("four_arms", scores, cpu_seconds=time.process_time() - started, untrained=untrained)
