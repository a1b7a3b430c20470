"""RLDE-AFL (Guo et al., 2025): each individual of a DE picks its operators and their parameters."""

from pydantic import Field

from rlyard.contract import Training, Weights
from rlyard.families.bbo.neural.agent import Agent
from rlyard.families.bbo.neural.controls import Controls
from rlyard.families.bbo.neural.layers import Network
from rlyard.families.bbo.neural.observer import Observer
from rlyard.families.bbo.neural.summary import Summary
from rlyard.families.bbo.neural.summary_network import SummaryNetwork
from rlyard.families.bbo.neural.tokens import TokenNetwork, Tokens
from rlyard.families.bbo.search.arena import Arena
from rlyard.families.bbo.search.backbone import Backbone
from rlyard.families.bbo.search.evolution import Evolution, EvolutionSettings
from rlyard.families.bbo.search.operators import PARAMETERS
from rlyard.families.bbo.training.loop import train_with_ppo


class Settings(Agent):
    choice_noise: float = Field(1.5, gt=0)
    backbone: EvolutionSettings = EvolutionSettings()

    @property
    def controls(self) -> Controls:
        return Controls(
            choices={"mutation": self.backbone.mutations, "crossover": self.backbone.crossovers},
            parameters=PARAMETERS,
            spreads=(0.1, 0.7),
        )

    @property
    def noise_scales(self) -> list[float]:
        *options, means, spreads = self.controls.sizes
        return [self.choice_noise] * sum(options) + [self.parameter_noise] * (means + spreads)

    def new_backbone(self, arena: Arena) -> Backbone:
        return Evolution(self.backbone, arena)

    def new_observer(self, backbone: Backbone) -> Observer:
        if self.network.design == "original":
            return Tokens(backbone)
        return Summary(backbone, len(PARAMETERS))

    def _new_network(self) -> Network:
        design = TokenNetwork if self.network.design == "original" else SummaryNetwork
        return design(self.network, self.controls)


def train(settings: Settings, job: Training) -> Weights:
    return train_with_ppo(settings, job)
