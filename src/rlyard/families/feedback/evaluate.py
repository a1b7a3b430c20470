"""Scores what an agent has learned of its teachers. It is not told which one it meets."""

from functools import partial

from rlyard.contract import AgentSettings, InputError, Scoring, Weights
from rlyard.families.feedback.belief import BayesianGuesser
from rlyard.families.feedback.generate import load
from rlyard.families.feedback.scoring import score


def evaluate(settings: AgentSettings, weights: Weights, job: Scoring) -> None:
    counts = weights["counts"]
    if counts.shape[1] != load(job.data["generated"]).pegs + 1:
        raise InputError("params.yaml: feedback.data.test.pegs: should be as in training")
    score(job, partial(BayesianGuesser, counts=counts))
    score(job, partial(BayesianGuesser, counts=0 * counts), untrained=True)
