"""Learns to predict the harm of one edge from a few features, and adds the most harmful edges."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rlyard import graph
from rlyard.contract import AgentSettings, Scoring, Training, Weights

Floats = NDArray[np.float64]
FEATURES = 5


class Settings(AgentSettings):
    steps: int = Field(200, ge=0)
    """Updates of the weights, in each case."""
    batch_size: int = Field(32, ge=1)
    """Graphs a step, each with one random edge."""
    learning_rate: float = Field(0.3, gt=0)
    """The size of an update."""


def train(settings: Settings, job: Training) -> Weights:
    rng, cases = np.random.default_rng(job.seed), graph.training_victims(job)
    weights = job.initial_weights["weights"].copy() if job.initial_weights else np.zeros(FEATURES)
    job.record(0, **graph.validate(attacker(weights), job))
    for step in job.resumable(settings.steps, [weights, rng]):
        for case in cases.values():
            victims = case.take(rng.integers(len(case.labels), size=settings.batch_size))
            edges = rng.integers(case.pairs, size=settings.batch_size)
            harm = victims.accuracy() - victims.linked(edges[:, None]).accuracy()
            seen = features(victims)[np.arange(len(edges)), edges]
            weights += settings.learning_rate * (harm - seen @ weights) @ seen / len(edges)
        if (step + 1) % 20 == 0 or step + 1 == settings.steps:
            job.record((step + 1) * settings.batch_size, **graph.validate(attacker(weights), job))
    return {"weights": weights}


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> graph.Solver:
    return attacker(np.zeros(FEATURES) if weights is None else weights["weights"])


def attacker(weights: Floats) -> graph.Solver:
    return lambda victims: np.argsort(-features(victims) @ weights)[:, : victims.budget[0]]


def features(victims: graph.Victims) -> Floats:
    """[graphs, edges, features]. An edge's number is injected node * nodes + own node."""
    nodes, margins = victims.nodes, victims.margins()[:, None]
    is_at_stake = victims.tested[:, None] & (margins > 0)
    is_misled = victims.injected_classes()[..., None] != victims.labels[:, None]
    threat, degrees = is_at_stake & is_misled, victims.adjacency[:, None, :nodes].sum(3)
    columns = [
        np.ones(threat.shape),
        is_misled,
        threat,
        threat / degrees,
        threat * np.exp(-np.abs(margins)),
    ]
    return np.stack(columns, 3).reshape(len(threat), victims.pairs, FEATURES)
