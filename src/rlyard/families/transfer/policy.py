"""A policy that is a weighted sum of networks, with weights of its own for each room."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from rlyard.contract import Weights
from rlyard.families.transfer import MOST_KEYS
from rlyard.families.transfer.rooms import INPUTS, MOVES, Ints, Rooms
from rlyard.families.transfer.scoring import Policy
from rlyard.learn.networks import load_into, perceptron

SMALLEST_SPREAD, LARGEST_INPUT = 0.5, 5.0


class Scaled(nn.Module):
    """A perceptron behind running statistics of its inputs, which are frozen when it is."""

    mean: Tensor
    variance: Tensor
    batches: Tensor

    def __init__(self, hidden: Sequence[int], outputs: int) -> None:
        super().__init__()
        self.layers = perceptron([INPUTS, *hidden, outputs])
        for parameter in self.layers[-1].parameters():
            nn.init.zeros_(parameter)
        self.register_buffer("mean", torch.zeros(INPUTS))
        self.register_buffer("variance", torch.ones(INPUTS))
        self.register_buffer("batches", torch.zeros(()))

    def forward(self, seen: Tensor) -> Tensor:
        scaled = (seen - self.mean) * (self.variance + SMALLEST_SPREAD**2).rsqrt()
        return self.layers(scaled.clamp(-LARGEST_INPUT, LARGEST_INPUT))

    def adapt(self, seen: Tensor) -> None:
        self.batches += 1
        self.mean.lerp_(seen.mean(0), 1 / self.batches)
        self.variance.lerp_((seen - self.mean).square().mean(0), 1 / self.batches)


class Residual(nn.Module):
    """`uses[room - 1, k]` is 1 if the room mixes network k in. The first is the shared one."""

    uses: Tensor

    def __init__(self, hidden: Sequence[int], networks: int) -> None:
        super().__init__()
        self.networks = nn.ModuleList(Scaled(hidden, len(MOVES)) for _ in range(networks))
        self.mixing = nn.Parameter(torch.zeros(MOST_KEYS, networks))
        self.register_buffer("uses", torch.eye(1, networks).repeat(MOST_KEYS, 1))


class Mixture:
    """One room's policy. It reads `uses` once, so that no step waits for the device."""

    def __init__(self, policy: Residual, room: int) -> None:
        self.policy, self.row = policy, room - 1
        self.used = policy.uses[self.row].nonzero()[:, 0]
        self.networks = [policy.networks[k] for k in self.used.tolist()]

    def __call__(self, seen: Tensor) -> Tensor:
        shares = self.policy.mixing[self.row, self.used].softmax(0)
        return torch.stack([network(seen) for network in self.networks], -1) @ shares

    def sampler(self, rng: np.random.Generator) -> Policy:
        @torch.no_grad()
        def sample(rooms: Rooms) -> Ints:
            logits = self(torch.from_numpy(rooms.observe()).to(self.used.device)).cpu().numpy()
            return (logits + rng.gumbel(size=logits.shape)).argmax(1)

        return sample


def stored_policy(weights: Weights, hidden: Sequence[int]) -> Residual:
    policy = Residual(hidden, weights["uses"].shape[1])
    load_into(policy, weights)
    return policy
