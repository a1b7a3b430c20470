"""Scores a network on graphs and classifiers that it has never met."""

import json
from functools import partial
from typing import Any

from rlyard.contract import Scoring, Weights
from rlyard.families.graph.network import TwoHeads, choose_edges
from rlyard.families.graph.scoring import score
from rlyard.learn.networks import load_into


def evaluate(settings: Any, weights: Weights, job: Scoring) -> None:
    network = TwoHeads(settings.width, job.seed).to(job.device)
    score(job, partial(choose_edges, network), untrained=True)
    load_into(network, weights)
    edges = next(iter(score(job, partial(choose_edges, network)).values()))
    (job.out / "example.json").write_text(json.dumps(edges[0].tolist()))
