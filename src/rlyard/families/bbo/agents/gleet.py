"""GLEET (Ma et al., 2024): each particle of a swarm weighs its own best against its guide's."""

from functools import partial

from rlyard.contract import Scoring, Training, Weights
from rlyard.families.bbo.neural.controls import Controls
from rlyard.families.bbo.neural.design import Design, SteeringSettings
from rlyard.families.bbo.neural.particles import ParticleFeatures, ParticleNetwork
from rlyard.families.bbo.neural.steering import steered_solver
from rlyard.families.bbo.neural.summary import Summary, SummaryNetwork
from rlyard.families.bbo.neural.training import train_with_ppo
from rlyard.families.bbo.problem.protocol import Solver
from rlyard.families.bbo.search.swarm import Swarm, SwarmSettings


class Settings(SteeringSettings):
    backbone: SwarmSettings = SwarmSettings()
    """The swarm that it steers."""


def design(settings: Settings) -> Design:
    controls = Controls(choices={}, parameters=["exploration weight"], spreads=(0.01, 0.7))
    is_original = settings.network.design == "original"
    return Design(
        settings=settings,
        controls=controls,
        noise_scales=[settings.parameter_noise] * 2,
        new_backbone=partial(Swarm, settings.backbone),
        new_observer=ParticleFeatures if is_original else partial(Summary, parameters=1),
        new_network=(
            partial(ParticleNetwork, settings.network)
            if is_original
            else partial(SummaryNetwork, settings.network, controls)
        ),
    )


def train(settings: Settings, job: Training) -> Weights:
    return train_with_ppo(design(settings), job)


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> Solver:
    return steered_solver(design(settings), weights, job)


def check_start(settings: Settings, weights: Weights) -> None:
    design(settings).trained(weights, str(settings.init_from))
