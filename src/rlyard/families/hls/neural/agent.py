"""What the agents have in common: their settings, and the parts that each must supply."""

from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from rlyard.contract import AgentSettings, Weights
from rlyard.families.hls.neural.features import View
from rlyard.families.hls.neural.network import Network, NetworkSettings
from rlyard.families.hls.problem.cases import Case
from rlyard.families.hls.problem.design import Problem
from rlyard.families.hls.problem.graph import Floats, Ints
from rlyard.learn.optimiser import OptimiserSettings
from rlyard.learn.weights import load_weights

WARM_START = "warm_start."  # leads the names of the weights as they were before reinforcement


class Lesson(NamedTuple):
    """Both functions map the network's outputs for the view to the gradient of a loss."""

    view: View
    imitate: Callable[[Floats, np.random.Generator], Floats]
    reinforce: Callable[[Floats, np.random.Generator], Floats]


class Agent(AgentSettings, OptimiserSettings):
    OUTPUTS: ClassVar[int]  # for each operation

    warm_steps: int = Field(100, ge=0)
    steps: int = Field(200, ge=0)
    batch_size: int = Field(8, ge=1)
    rollouts: int = Field(8, ge=1)
    baseline: Literal["sampled", "greedy", "none"] = "sampled"
    validations: int = Field(6, ge=1)
    network: NetworkSettings = NetworkSettings()

    @model_validator(mode="after")
    def _can_train(self) -> Self:
        if self.baseline == "sampled" and self.rollouts < 2:
            raise ValueError("a sampled baseline needs at least 2 rollouts")
        if self.init_from and Path(self.init_from).is_file():
            self.restored(load_weights(Path(self.init_from), "hls")[0], self.init_from)
        return self

    @abstractmethod
    def takes(self, problem: Problem) -> bool: ...

    @abstractmethod
    def lessons(self, case: Case) -> list[Lesson]: ...

    @abstractmethod
    def greedy(self, network: Network, problem: Problem) -> Ints: ...

    def weight(self, case: Case) -> float:
        """How often training draws the case."""
        return 1

    def variants(
        self, network: Network, passes: int, rng: np.random.Generator
    ) -> dict[str, Callable[[Problem], Ints]]:
        """The ways in which the study runs the agent."""
        return {"greedy": lambda problem: self.greedy(network, problem)}

    def untrained(self, seed: int) -> Network:
        return Network.untrained(self.network, self.OUTPUTS, seed)

    def restored(self, weights: Weights, source: str) -> Network:
        return Network.restored(self.network, self.OUTPUTS, weights, source)

    def advantages(self, costs: Floats, greedy_cost: Callable[[], float], worst: float) -> Floats:
        """How much worse than the baseline each rollout on one graph was, scaled alike for all.

        With no baseline, the return is the share that is saved of the `worst` cost.
        """
        if self.baseline == "none":
            return costs / worst - 1
        excess = costs - (costs.mean() if self.baseline == "sampled" else greedy_cost())
        return excess / (np.sqrt(np.square(excess).mean()) + 0.05)
