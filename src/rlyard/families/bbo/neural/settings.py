"""The settings that the packaged agents have in common."""

from typing import Literal, Self

from pydantic import Field, model_validator

from rlyard.contract import AgentSettings
from rlyard.families.bbo.neural.layers import NetworkSettings
from rlyard.learn.ppo import PpoSettings

Reward = Literal["log_drop", "drop", "percent_drop", "success", "relative_drop", "squared_progress"]


class SteeringSettings(AgentSettings):
    trains_on: list[str] = Field(["bbob"], min_length=1)
    """Tasks of data.train: bbob, cec1 to cec10, or a name under `own`."""
    batches: int = Field(40, ge=1)
    """Batches of episodes to learn from."""
    functions: int = Field(5, ge=1)
    """Functions in a batch."""
    episodes: int = Field(4, ge=1)
    """Episodes on each function of a batch. Each is judged against the others."""
    hold: int = Field(20, ge=1)
    """Generations for which one decision holds."""
    exploration: Literal["shared", "population", "individual"] = "shared"
    """What PPO learns from: noise on the whole population, or its draws together or one by one."""
    parameter_noise: float = Field(0.6, gt=0)
    """The size of the shared noise on the parameters' means and spreads."""
    reward: Reward = "log_drop"
    """How a fall in the best error is rewarded."""
    validations: int = Field(4, ge=1)
    """Points on the validation curve."""
    keep: Literal["last", "best"] = "last"
    """Whether to keep the last weights, or the best on validation."""
    network: NetworkSettings = NetworkSettings()
    """The network, and what it sees."""
    ppo: PpoSettings = PpoSettings()
    """How the network is updated."""

    @model_validator(mode="after")
    def _individuals_answer_for_every_draw(self) -> Self:
        if self.exploration != "shared" and self.hold > 1:
            raise ValueError(f"exploration: {self.exploration} needs hold: 1")
        return self
