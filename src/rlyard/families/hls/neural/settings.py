"""The settings that both agents have."""

from typing import Literal, Self

from pydantic import Field, model_validator

from rlyard.contract import AgentSettings, Settings
from rlyard.learn.optimiser import OptimiserSettings


class NetworkSettings(Settings):
    width: int = Field(32, ge=2, le=1024)
    """Numbers in an operation's embedding."""
    layers: int = Field(3, ge=1, le=32)
    """Rounds of messages between operations."""


class TrainerSettings(AgentSettings, OptimiserSettings):
    warm_steps: int = Field(100, ge=0)
    """Gradient steps that imitate optimal schedules."""
    steps: int = Field(200, ge=0)
    """Gradient steps of REINFORCE, after those."""
    batch_size: int = Field(8, ge=1)
    """Graphs a step."""
    rollouts: int = Field(8, ge=1)
    """Schedules sampled on each graph."""
    baseline: Literal["sampled", "greedy", "none"] = "sampled"
    """What a sampled schedule is compared with: the samples' mean, the greedy one, or nothing."""
    validations: int = Field(6, ge=1)
    """Points on the learning curve, besides those at step 0 and after the warm start."""
    network: NetworkSettings = NetworkSettings()
    """The shape of the graph network."""

    @model_validator(mode="after")
    def _can_train(self) -> Self:
        if self.baseline == "sampled" and self.rollouts < 2:
            raise ValueError("a sampled baseline needs at least 2 rollouts")
        return self
