"""Scores a study's own agent that has no `solver`, as the packaged agent that it builds on."""

from rlyard.contract import AgentSettings, InputError, Scoring, Weights
from rlyard.families.hls.agents import move, priority
from rlyard.families.hls.neural.learner import Learner
from rlyard.families.hls.scoring import score


def evaluate(settings: AgentSettings, weights: Weights, job: Scoring) -> None:
    learner = _learner_of(settings)
    for given in (weights, None):
        for variant, solver in learner.solvers(given, job).items():
            score(solver, job, variant=variant, untrained=given is None)


def _learner_of(settings: AgentSettings) -> Learner:
    if isinstance(settings, Learner):
        return settings
    if isinstance(settings, move.Settings):
        return move.Move(settings)
    if isinstance(settings, priority.Settings):
        return priority.Priority(settings)
    raise InputError(f"agents/hls/{settings.kind}.py: needs `def solver(settings, weights, job)`")
