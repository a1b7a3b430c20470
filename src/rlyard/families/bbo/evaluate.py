"""Scores an own agent that brings no solver, since it trains a packaged agent's network."""

from rlyard.contract import AgentSettings, InputError, Scoring, Weights
from rlyard.families.bbo.agents import gleet, rlde_afl
from rlyard.families.bbo.neural.agent import Agent
from rlyard.families.bbo.neural.design import Design
from rlyard.families.bbo.neural.solver import steered_solver
from rlyard.families.bbo.scoring import score


def evaluate(settings: AgentSettings, weights: Weights, job: Scoring) -> None:
    design = _design(settings, job.name)
    for given in (weights, None):
        score(steered_solver(design, given, job), job, variant="", untrained=given is None)


def _design(settings: AgentSettings, name: str) -> Design:
    match settings:
        case gleet.Settings():
            return gleet.design(settings)
        case rlde_afl.Settings():
            return rlde_afl.design(settings)
        case Agent():
            return settings.design()
    raise InputError(
        f"{name}: its file needs `solver(settings, weights, job)`, since its Settings are"
        " neither gleet's nor rlde_afl's"
    )
