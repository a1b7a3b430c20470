"""RLDE-AFL (Guo et al., 2025): each individual of a DE picks its operators and their parameters."""

from functools import partial

from pydantic import Field

from rlyard.contract import Scoring, Training, Weights
from rlyard.families.bbo.neural.controls import Controls
from rlyard.families.bbo.neural.design import Design, SteeringSettings
from rlyard.families.bbo.neural.steering import steered_solver
from rlyard.families.bbo.neural.summary import Summary, SummaryNetwork
from rlyard.families.bbo.neural.tokens import TokenNetwork, Tokens
from rlyard.families.bbo.neural.training import train_with_ppo
from rlyard.families.bbo.problem.protocol import Solver
from rlyard.families.bbo.search.evolution import Evolution, EvolutionSettings
from rlyard.families.bbo.search.operators import PARAMETERS


class Settings(SteeringSettings):
    choice_noise: float = Field(1.5, gt=0)
    """The size of the shared noise on the operators' logits."""
    backbone: EvolutionSettings = EvolutionSettings()
    """The differential evolution that it steers."""


def design(settings: Settings) -> Design:
    backbone, is_original = settings.backbone, settings.network.design == "original"
    controls = Controls(
        choices={"mutation": backbone.mutations, "crossover": backbone.crossovers},
        parameters=PARAMETERS,
        spreads=(0.1, 0.7),
    )
    *options, means, spreads = controls.sizes
    choice_scales = [settings.choice_noise] * sum(options)
    network = TokenNetwork if is_original else SummaryNetwork
    return Design(
        settings=settings,
        controls=controls,
        noise_scales=choice_scales + [settings.parameter_noise] * (means + spreads),
        new_backbone=partial(Evolution, backbone),
        new_observer=Tokens if is_original else partial(Summary, parameters=len(PARAMETERS)),
        new_network=partial(network, settings.network, controls),
    )


def train(settings: Settings, job: Training) -> Weights:
    return train_with_ppo(design(settings), job)


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> Solver:
    return steered_solver(design(settings), weights, job)


def check_start(settings: Settings, weights: Weights) -> None:
    design(settings).trained(weights, str(settings.init_from))
