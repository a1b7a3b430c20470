"""Solves with a policy from a weights file."""

from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel

from rlyard.families.tsp import FAMILY
from rlyard.families.tsp.neural.decoding import affordable_rollouts, decode
from rlyard.families.tsp.neural.policy import Policy
from rlyard.families.tsp.neural.settings import NetworkSettings
from rlyard.families.tsp.problem.instance import Instance, Tour
from rlyard.families.tsp.settings import Decoding, EvaluationSettings
from rlyard.learn.weights import load_agent


class _Stored(BaseModel):
    """The packaged agents differ only in how they train the network."""

    network: NetworkSettings


def policy_solver(path: Path, decoding: Decoding) -> Callable[[Instance], Tour]:
    """Decodes as the long preset does, on the CPU: one instance cannot fill a GPU."""
    stored, weights = load_agent(path, "tsp", dict.fromkeys(FAMILY.agents, _Stored))
    policy = Policy(stored.network)
    policy.import_weights(weights, str(path))

    def solve(instance: Instance) -> Tour:
        rollouts = affordable_rollouts(EvaluationSettings().rollouts, len(instance))
        return decode(policy, [instance], decoding, rollouts=rollouts)[0]

    return solve
