"""Scores a policy in each room in which it has trained. It samples its moves, as in training."""

import json
from typing import Any

import numpy as np

from rlyard.contract import Scoring, Weights
from rlyard.families.transfer.generate import load
from rlyard.families.transfer.policy import Mixture, stored_policy
from rlyard.families.transfer.scoring import at_random, score


def evaluate(settings: Any, weights: Weights, job: Scoring) -> None:
    policy, episodes = (
        stored_policy(weights, settings.hidden).to(job.device),
        load(job.data["generated"]),
    )
    rng, trails = np.random.default_rng(job.seed), {}
    for room in weights["rooms"].tolist():
        trails[room] = score(job, episodes[room], Mixture(policy, room).sampler(rng))
        # An untrained network's last layer is zero, so it gives every move the same chance.
        score(job, episodes[room], at_random(rng), untrained=True)
    (job.out / "paths.json").write_text(json.dumps(trails))
