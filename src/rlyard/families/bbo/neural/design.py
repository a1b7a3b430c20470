"""The parts in which one packaged agent differs from another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from rlyard.contract import InputError, Weights
from rlyard.families.bbo.neural.controls import Controls
from rlyard.families.bbo.neural.layers import Network
from rlyard.families.bbo.neural.observer import Observer
from rlyard.families.bbo.neural.settings import SteeringSettings
from rlyard.families.bbo.problems.catalogue import TRAINED_ON
from rlyard.families.bbo.search.backbone import Backbone
from rlyard.families.bbo.search.episodes import EpisodeBatch
from rlyard.learn.networks import load_into, seeded

# Each part, and the name by which a study's Settings may supply it instead.
RELEASED_NAMES = {
    **{name: name for name in ("controls", "noise_scales", "new_backbone", "new_observer")},
    "new_network": "_new_network",
}


@dataclass(kw_only=True)
class Design:
    settings: SteeringSettings
    controls: Controls
    noise_scales: list[float]  # of the shared exploration, for each of the network's outputs
    new_backbone: Callable[[EpisodeBatch], Backbone]
    new_observer: Callable[[Any], Observer]  # of that backbone
    new_network: Callable[[], Network]

    def __post_init__(self) -> None:
        for part, name in RELEASED_NAMES.items():
            setattr(self, part, getattr(self.settings, name, getattr(self, part)))

    def untrained(self, seed: int) -> Network:
        with seeded(seed):
            return self.new_network().float()

    def trained(self, weights: Weights, source: str) -> Network:
        with torch.device("meta"):  # which draws no random numbers, in any thread
            network = self.new_network()
        blank = {
            k: torch.empty(v.shape, dtype=torch.float32) for k, v in network.state_dict().items()
        }
        network.load_state_dict(blank, assign=True)
        try:
            if spare := weights.keys() - {*blank, TRAINED_ON}:
                raise InputError(f"these weights are for another network: it has {min(spare)}")
            load_into(network, weights)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
        return network
