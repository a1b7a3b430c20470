"""Scores a study's own agent that has no `solver`: its weights are taken for a packaged policy."""

from rlyard.contract import AgentSettings, InputError, Scoring, Weights
from rlyard.families.tsp.neural.settings import NetworkSettings
from rlyard.families.tsp.neural.solvers import policy_solvers
from rlyard.families.tsp.scoring import score


def evaluate(settings: AgentSettings, weights: Weights, job: Scoring) -> None:
    network = getattr(settings, "network", None)
    if not isinstance(network, NetworkSettings):
        raise InputError(
            f"agents/tsp/{settings.kind}.py: needs `def solver(settings, weights, job)`"
        )
    for given in (weights, None):
        for variant, solver in policy_solvers(network, settings.kind, given, job).items():
            score(solver, job, variant=variant, untrained=given is None)
