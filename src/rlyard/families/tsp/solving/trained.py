"""Solves with a policy from a weights file."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel

from rlyard.families.tsp.neural.decoding import affordable_rollouts, decode
from rlyard.families.tsp.neural.policy import Policy
from rlyard.families.tsp.neural.settings import NetworkSettings
from rlyard.families.tsp.problem.instance import Instance, Tour
from rlyard.families.tsp.settings import Decoding, EvaluationSettings
from rlyard.learn.weights import load_agent


class _AnyAgent(BaseModel):
    """A study's own kind of agent may have trained the packaged network too."""

    network: NetworkSettings


def policy_solver(path: Path, decoding: Decoding) -> Callable[[Instance], Tour]:
    """Decodes as the long preset does, on the CPU: one instance cannot fill a GPU."""
    stored, weights = load_agent(path, "tsp", defaultdict(lambda: _AnyAgent))
    policy = Policy(stored.network)
    policy.import_weights(weights, str(path))

    def solve(instance: Instance) -> Tour:
        rollouts = affordable_rollouts(EvaluationSettings().rollouts, len(instance))
        return decode(policy, [instance], decoding, rollouts=rollouts)[0]

    return solve
