"""GLEET (Ma et al., 2024): each particle of a swarm weighs its own best against its guide's."""

from rlyard.contract import Training, Weights
from rlyard.families.bbo.neural.agent import Agent
from rlyard.families.bbo.neural.controls import Controls
from rlyard.families.bbo.neural.layers import Network
from rlyard.families.bbo.neural.observer import Observer
from rlyard.families.bbo.neural.particles import ParticleFeatures, ParticleNetwork
from rlyard.families.bbo.neural.summary import Summary
from rlyard.families.bbo.neural.summary_network import SummaryNetwork
from rlyard.families.bbo.search.arena import Arena
from rlyard.families.bbo.search.backbone import Backbone
from rlyard.families.bbo.search.swarm import Swarm, SwarmSettings
from rlyard.families.bbo.training.loop import train_with_ppo


class Settings(Agent):
    backbone: SwarmSettings = SwarmSettings()

    @property
    def controls(self) -> Controls:
        return Controls(choices={}, parameters=["exploration weight"], spreads=(0.01, 0.7))

    @property
    def noise_scales(self) -> list[float]:
        return [self.parameter_noise] * 2

    def new_backbone(self, arena: Arena) -> Backbone:
        return Swarm(self.backbone, arena)

    def new_observer(self, backbone: Backbone) -> Observer:
        assert isinstance(backbone, Swarm)
        if self.network.design == "original":
            return ParticleFeatures(backbone)
        return Summary(backbone, parameters=1)

    def _new_network(self) -> Network:
        if self.network.design == "original":
            return ParticleNetwork(self.network)
        return SummaryNetwork(self.network, self.controls)


def train(settings: Settings, job: Training) -> Weights:
    return train_with_ppo(settings, job)
