"""The default network: one attention block over the summary, and a critic that is told more."""

import torch
from torch import Tensor, nn

from rlyard.families.bbo.neural.controls import Controls
from rlyard.families.bbo.neural.layers import Block, Network, NetworkSettings, mlp
from rlyard.families.bbo.neural.summary import feature_count

FUNCTION_SLOTS = 64
CRITIC_WIDTH = 64


class SummaryNetwork(Network):
    def __init__(self, settings: NetworkSettings, controls: Controls) -> None:
        super().__init__()
        features, width = feature_count(len(controls.parameters)), settings.width
        self.actor = nn.Sequential(
            nn.Linear(features, width),
            Block(settings),
            mlp([width, 2 * width, sum(controls.sizes)]),
        )
        self.critic = mlp([features + FUNCTION_SLOTS + 1, CRITIC_WIDTH, CRITIC_WIDTH, 1])

    def act(self, observation: Tensor) -> Tensor:
        return self.actor(observation)

    def forward(self, observation: Tensor, critic_inputs: Tensor) -> tuple[Tensor, Tensor]:
        function, log_error = critic_inputs.split(1, -1)
        slots = function % FUNCTION_SLOTS == torch.arange(
            FUNCTION_SLOTS, device=critic_inputs.device
        )
        state = torch.cat([observation.mean(1), 2.0 * slots, log_error.clamp_max(12) / 4], -1)
        return self.act(observation), self.critic(state)[:, 0]
