"""Solves with a policy from a weights file."""

from collections.abc import Callable
from pathlib import Path

from pydantic import ValidationError

from rlyard.contract import InputError
from rlyard.families.tsp.neural.decoding import affordable_rollouts, decode
from rlyard.families.tsp.neural.policy import Policy
from rlyard.families.tsp.neural.settings import NetworkSettings
from rlyard.families.tsp.problem.instance import Instance, Tour
from rlyard.families.tsp.settings import Decoding, EvaluationSettings
from rlyard.learn.weights import load_weights


def policy_solver(path: Path, decoding: Decoding) -> Callable[[Instance], Tour]:
    """Decodes as the long preset does, on the CPU: one instance cannot fill a GPU."""
    weights, description = load_weights(path, "tsp")
    try:
        policy = Policy(NetworkSettings.model_validate(description["settings"]["network"]))
    except (KeyError, TypeError, ValidationError) as error:
        raise InputError(f"{path}: describes no network that this rlyard can build") from error
    policy.import_weights(weights, str(path))

    def solve(instance: Instance) -> Tour:
        rollouts = affordable_rollouts(EvaluationSettings().rollouts, len(instance))
        return decode(policy, [instance], decoding, rollouts=rollouts)[0]

    return solve
