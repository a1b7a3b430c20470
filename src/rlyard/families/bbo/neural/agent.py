"""What the agents have in common: their settings, and the parts that each must supply."""

from abc import abstractmethod
from pathlib import Path
from typing import Literal, Self

import torch
from pydantic import Field, model_validator

from rlyard.contract import AgentSettings, InputError, Weights
from rlyard.families.bbo.neural.controls import Controls
from rlyard.families.bbo.neural.layers import Network, NetworkSettings
from rlyard.families.bbo.neural.observer import Observer
from rlyard.families.bbo.search.arena import Arena
from rlyard.families.bbo.search.backbone import Backbone
from rlyard.learn.ppo import PpoSettings
from rlyard.learn.weights import load_weights

Reward = Literal["log_drop", "drop", "percent_drop", "success", "relative_drop", "squared_progress"]
TRAINED_ON = "trained_bbob_functions"  # kept with the weights, so that "unseen" can be checked


class Agent(AgentSettings):
    trains_on: list[str] = Field(["bbob"], min_length=1)
    batches: int = Field(40, ge=1)
    functions: int = Field(5, ge=1)
    episodes: int = Field(4, ge=1)
    hold: int = Field(20, ge=1)
    exploration: Literal["shared", "population", "individual"] = "shared"
    parameter_noise: float = Field(0.6, gt=0)
    reward: Reward = "log_drop"
    validations: int = Field(4, ge=1)
    keep: Literal["last", "best"] = "last"
    network: NetworkSettings = NetworkSettings()
    ppo: PpoSettings = PpoSettings()

    @model_validator(mode="after")
    def _starting_weights_fit(self) -> Self:
        if self.init_from and Path(self.init_from).is_file():
            self.trained(load_weights(Path(self.init_from), "bbo")[0], self.init_from)
        return self

    @model_validator(mode="after")
    def _individuals_answer_for_every_draw(self) -> Self:
        if self.exploration != "shared" and self.hold > 1:
            raise ValueError(f"exploration: {self.exploration} needs hold: 1")
        return self

    @property
    @abstractmethod
    def controls(self) -> Controls: ...

    @property
    @abstractmethod
    def noise_scales(self) -> list[float]:
        """Of the shared exploration, for each of the network's outputs."""

    @abstractmethod
    def new_backbone(self, arena: Arena) -> Backbone: ...

    @abstractmethod
    def new_observer(self, backbone: Backbone) -> Observer: ...

    @abstractmethod
    def _new_network(self) -> Network: ...

    def untrained(self, seed: int) -> Network:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            return self._new_network().float()

    def trained(self, weights: Weights, source: str) -> Network:
        with torch.device("meta"):  # which draws no random numbers
            network = self._new_network()
        state = {name: torch.tensor(array) for name, array in weights.items() if name != TRAINED_ON}
        try:
            network.load_state_dict(state, assign=True)
        except RuntimeError:
            raise InputError(f"{source}: these weights are for another network") from None
        return network
