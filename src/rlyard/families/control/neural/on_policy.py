"""What the agents that learn from whole episodes of their own policy share."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from rlyard.families.control.episodes import Episode, Monitor, Step
from rlyard.families.control.neural.practice import NeuralSettings, Practice
from rlyard.learn.dqn import outputs
from rlyard.learn.optimiser import Optimiser, OptimiserSettings

Trace = dict[str, Any]  # an episode's observations, actions and rewards


class OnPolicySettings(NeuralSettings, OptimiserSettings):
    episodes: int = Field(16, ge=2)
    optimiser: Literal["muon", "adam"] = "adam"
    learning_rate: float = Field(0.01, gt=0)


class Sampler(Monitor):
    CHECKPOINTED = ("running", "finished", "optimiser")

    def __init__(self, practice: Practice, settings: OnPolicySettings) -> None:
        self.practice, self.settings = practice, settings
        self.optimiser = Optimiser(practice.network, settings, max(1, settings.steps))
        self.running: list[list[Any]] = [[] for _ in range(settings.lanes)]
        self.finished: list[Trace] = []

    def batches(self) -> Iterator[list[Trace]]:
        for steps in self.practice.rounds(self, self):
            self.practice.loop.advance(self._sample)
            if len(self.finished) >= self.settings.episodes:
                self.optimiser.taken = steps  # its schedule follows steps, as updates are uneven
                batch, self.finished = self.finished, []
                yield batch

    def log_chances(self, batch: list[Trace]) -> Tensor:
        """Of each action that was taken, under the network as it is now."""
        network = self.practice.network
        observations, actions = (
            torch.from_numpy(np.concatenate([trace[part] for trace in batch])).to(
                network.scale.device
            )
            for part in ("observations", "actions")
        )
        return network(observations).log_softmax(1).gather(1, actions[:, None])[:, 0]

    def stepped(self, episode: Episode, step: Step) -> None:
        self.running[episode.lane].append([np.array(step.observation), step.action, step.reward])

    def episode_ended(self, episode: Episode) -> None:
        columns = map(np.array, zip(*self.running[episode.lane], strict=True))
        self.finished.append(
            dict(zip(("observations", "actions", "rewards"), columns, strict=True))
        )
        self.running[episode.lane] = []

    def _sample(self, observations: Any, _: Any) -> Any:
        logits = outputs(self.practice.network, observations)
        return (logits + self.practice.rng.gumbel(size=logits.shape)).argmax(1)
