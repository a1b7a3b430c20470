"""A graph encoder with a head for sources and one for targets (after Sun et al., 2020)."""

import torch
from torch import Tensor, nn

from rlyard.families.graph.attack import IS_INJECTED, LEGAL, NODE_INPUTS, Attack
from rlyard.families.graph.victims import Array, Victims
from rlyard.learn.dqn import outputs
from rlyard.learn.networks import perceptron, seeded


class TwoHeads(nn.Module):
    def __init__(self, width: int, seed: int) -> None:
        super().__init__()
        with seeded(seed):
            self.encoder = perceptron([3 * NODE_INPUTS, width, width])
            self.source, self.target = nn.Linear(width, 1), nn.Linear(width, 1)
            self.whole = perceptron([width, width, 1])

    def forward(self, observations: Tensor) -> Tensor:
        inputs, spread = observations[..., :NODE_INPUTS], observations[..., NODE_INPUTS:]
        near = spread @ inputs
        nodes = self.encoder(torch.cat([inputs, near, spread @ near], 2)).relu()
        values = self.source(nodes).where(inputs[..., [IS_INJECTED]] > 0, self.target(nodes))
        values = values[..., 0] + self.whole(nodes.mean(1))
        return values.masked_fill(inputs[..., LEGAL] == 0, -torch.inf)


def choose_edges(network: TwoHeads, victims: Victims) -> Array:
    attack = Attack(victims)
    while attack.left:
        attack.step(outputs(network, attack.observe()).argmax(1))
    return attack.edges
