"""Scores an agent that has no `solver`, from weights in the family's own forms."""

from rlyard.contract import AgentSettings, Scoring, Weights
from rlyard.families.control.scoring import score
from rlyard.families.control.stored import stored_solver


def evaluate(settings: AgentSettings, weights: Weights, job: Scoring) -> None:
    for untrained in (False, True):
        score(stored_solver(weights, job, untrained), job, variant="", untrained=untrained)
