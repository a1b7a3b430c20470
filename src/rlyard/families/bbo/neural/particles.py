"""GLEET's own observation and network (Ma et al., 2024)."""

import math

import torch
from torch import Tensor, nn

from rlyard.families.bbo.neural.layers import Block, Heads, Network, NetworkSettings, mlp
from rlyard.families.bbo.search.backbone import Action
from rlyard.families.bbo.search.episodes import rows, squares
from rlyard.families.bbo.search.swarm import Swarm

FEATURES = 9
SLOPE = 0.3
COST_LIMIT = 1000  # in units of the first population's spread


class ParticleFeatures:
    """Nine features of a particle, nine of its best past, and nine of its guide.

    The paper divides errors by the first best error, which needs the optimum. Here costs are
    measured from the first best cost, in units of its distance from the first median.
    """

    def __init__(self, swarm: Swarm) -> None:
        self.swarm, self.groups = swarm, swarm.settings.groups
        self.origin = swarm.costs.amin(1, keepdim=True)
        self.unit = swarm.costs.sort(1).values[:, swarm.size // 2, None] - self.origin + 1e-300
        self.stalls = self.guide_stalls = torch.zeros_like(swarm.costs)
        self.left_when_found = self.stalls + (1 - swarm.progress)
        self._remember_costs()
        self.own = self.exploration = self._own_features()
        self.exploitation = rows(self.own, swarm.guides)

    def update(self, action: Action) -> None:
        swarm = self.swarm
        moved_down = swarm.trial_costs < self.last_costs
        guide_improved = swarm.costs.gather(1, swarm.guides) < self.guide_costs
        self.stalls = (self.stalls + 1) * ~moved_down
        self.guide_stalls = (self.guide_stalls + 1) * ~(guide_improved | swarm.just_regrouped)
        self.left_when_found = self.left_when_found.where(swarm.gains == 0, 1 - swarm.progress)
        self._remember_costs()
        self.own = self._own_features()
        if not self.groups:
            self.exploration = self.own.where(moved_down[..., None], self.exploration)
            leader = rows(self.own, swarm.guides)
            self.exploitation = leader.where(guide_improved[..., None], self.exploitation)

    def observe(self) -> Tensor:
        if not self.groups:
            return torch.cat([self.own, self.exploration, self.exploitation], -1)
        swarm, zero = self.swarm, torch.zeros_like(self.own[..., 0])
        stalls, guide_stalls = self.own[..., 4], self.own[..., 5]
        to_guide = self._length(rows(swarm.positions, swarm.guides) - swarm.positions)
        at_best = [
            *(self._scaled(swarm.costs - base) for base in (self.origin, self.guide_costs)),
            *(zero, self.left_when_found, stalls, guide_stalls, to_guide, zero, zero),
        ]
        at_guide = [
            *(self._scaled(self.guide_costs - self.origin), zero, zero),
            self.left_when_found.gather(1, swarm.guides),
            *(self.guide_stalls / self._generations, guide_stalls, zero, zero, zero),
        ]
        return torch.cat([self.own, torch.stack([*at_best, *at_guide], -1).float()], -1)

    def _own_features(self) -> Tensor:
        swarm, costs = self.swarm, self.swarm.trial_costs
        to_guide = rows(swarm.positions, swarm.guides) - swarm.trials
        to_best = swarm.positions - swarm.trials
        guide_length, best_length = self._length(to_guide), self._length(to_best)
        product = (to_guide * to_best).sum(-1) / (4 * swarm.batch.dimension)
        patience = self.groups.regroup_every if self.groups else self._generations
        features = [
            *(self._scaled(costs - base) for base in (self.origin, self.guide_costs, swarm.costs)),
            torch.full_like(costs, 1 - swarm.progress),
            self.stalls / self._generations,
            self.guide_stalls / patience,
            guide_length,
            best_length,
            product / (guide_length * best_length + 1e-10),
        ]
        return torch.stack(features, -1).float()

    @property
    def _generations(self) -> int:
        return max(1, self.swarm.batch.budget // self.swarm.size)

    def _remember_costs(self) -> None:
        self.last_costs = self.swarm.trial_costs
        self.guide_costs = self.swarm.costs.gather(1, self.swarm.guides)

    def _scaled(self, differences: Tensor) -> Tensor:
        return (differences / self.unit).clamp_(-COST_LIMIT, COST_LIMIT)

    def _length(self, offsets: Tensor) -> Tensor:
        """As a share of the box's diagonal."""
        return squares(offsets).sqrt_() / (2 * math.sqrt(offsets.shape[-1]))


class _Actor(nn.Module):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        width = settings.width
        self.embedding = nn.Linear(FEATURES, width, bias=False)
        self.memory = nn.Linear(2 * width, width, bias=False)
        self.encoder, self.decoder = (Block(settings, whole_norm=True) for _ in range(2))
        self.heads = Heads(mlp([width, 32, 8, 1], SLOPE) for _ in range(2))

    def forward(self, observation: Tensor) -> Tensor:
        own, past = observation.split([FEATURES, 2 * FEATURES], -1)
        embedding = self.embedding.weight
        queries = past @ (self.memory.weight @ torch.block_diag(embedding, embedding)).T
        return self.decoder(self.encoder(self.embedding(own)), queries)


class ParticleNetwork(Network):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.actor = _Actor(settings)
        self.critic = mlp([settings.width, 32, 16, 1], SLOPE)

    def act(self, observation: Tensor) -> Tensor:
        return self.actor.heads(self.actor(observation))

    def forward(self, observation: Tensor, critic_inputs: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.actor(observation)
        return self.actor.heads(hidden), self.critic(hidden.mean(1))[:, 0]
