"""The actor, which chooses actions, and the critic, which predicts returns. They share no layer."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from torch import Tensor, nn

from rlyard.contract import Weights
from rlyard.families.control.actor_critic.actions import FORBIDDEN, Choices, Continuous
from rlyard.families.control.actor_critic.moments import Moments
from rlyard.families.control.episodes import Masks
from rlyard.families.control.neural.network import Network
from rlyard.learn.networks import load_into, seeded

WIDTHS = "actor.hidden"  # the key that tells these weights from other agents'
LARGEST_INPUT = 5.0  # in spreads from the mean
RETURNS_MEMORY = 10  # rollouts; returns move as the policy improves
FIRST_OUTPUT_SCALE = 0.01  # an untrained actor prefers no action (Andrychowicz et al., 2021)


class ActorCritic(nn.Module):
    def __init__(self, task: Any, hidden: Sequence[int], spread: float) -> None:
        super().__init__()
        seen, moves = task.observation_space, task.action_space
        is_vector = isinstance(seen, spaces.Box) and len(seen.shape) < 3
        self.observed = Moments(seen.shape, math.inf) if is_vector else None
        self.returns = Moments((), RETURNS_MEMORY)
        self.head = Continuous(moves, spread) if isinstance(moves, spaces.Box) else Choices(moves)
        inputs = spaces.Box(-np.inf, np.inf, seen.shape) if is_vector else seen
        self.actor = Network(inputs, self.head.outputs, hidden, duelling=True)
        self.critic = Network(inputs, 1, hidden, duelling=True)
        for parameter in self.actor.head[-1].parameters():
            parameter.detach().mul_(FIRST_OUTPUT_SCALE)

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.returns.mean.device)

    def outputs(self, observations: Tensor, masks: Tensor | None) -> Tensor:
        outputs: Tensor = self.actor(self._inputs(observations))
        return outputs if masks is None else outputs.where(masks, FORBIDDEN)

    def standard_values(self, observations: Tensor) -> Tensor:
        """In spreads from the mean return."""
        values: Tensor = self.critic(self._inputs(observations))
        return values[:, 0]

    def values(self, observations: Tensor) -> Tensor:
        return self.returns.mean + self.returns.spread * self.standard_values(observations)

    @torch.no_grad()
    def explore(self, observations: NDArray[Any], masks: Masks, rng: np.random.Generator) -> Tensor:
        return self.head.sample(self._outputs_of_arrays(observations, masks), rng)

    @torch.no_grad()
    def greedy(self, observations: NDArray[Any], masks: Masks) -> NDArray[Any]:
        """The policy that is validated and scored."""
        draws = self.head.likeliest(self._outputs_of_arrays(observations, masks))
        return self.head.as_actions(draws)

    @torch.no_grad()
    def rescale(self, observations: Tensor, returns: Tensor) -> None:
        """A new scale of returns leaves the values as they were (van Hasselt et al., 2016)."""
        if self.observed:
            self.observed.add(observations)
        mean, spread = self.returns.mean.clone(), self.returns.spread.clone()
        self.returns.add(returns)
        if self.returns.batches > 1:  # before that, the values mean nothing
            weight, bias = self.critic.head[-1].parameters()
            weight.mul_(spread / self.returns.spread)
            bias.copy_(self.returns(mean + spread * bias))

    def _outputs_of_arrays(self, observations: NDArray[Any], masks: Masks) -> Tensor:
        legal = None if masks is None else self.tensor(masks)
        return self.outputs(self.tensor(observations), legal)

    def _inputs(self, observations: Tensor) -> Tensor:
        if not self.observed:
            return observations
        return torch.clamp(self.observed(observations), -LARGEST_INPUT, LARGEST_INPUT)


def build_actor_critic(
    task: Any, hidden: Sequence[int], seed: int, start: Weights, spread: float = 1.0
) -> ActorCritic:
    """`task` is anything with an `observation_space` and an `action_space`."""
    with seeded(seed):
        network = ActorCritic(task, hidden, spread)
    if start:
        load_into(network, start)
    return network


def stored_actor_critic(part: Weights, task: Any, fresh_seed: int | None = None) -> ActorCritic:
    """With a `fresh_seed`, the network before training."""
    start = part if fresh_seed is None else {}
    return build_actor_critic(task, part[WIDTHS].tolist(), fresh_seed or 0, start)
