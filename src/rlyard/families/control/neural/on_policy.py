"""What the agents that learn from whole episodes of their own policy share."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from rlyard.families.control.episodes import Step
from rlyard.families.control.neural.trainer import NeuralSettings, Trainer
from rlyard.families.control.policies import legal_only
from rlyard.learn.dqn import outputs
from rlyard.learn.optimiser import Optimiser, OptimiserSettings

Trace = dict[str, Any]  # an episode's columns
_COLUMNS = ("observations", "masks", "actions", "rewards")


class OnPolicySettings(NeuralSettings, OptimiserSettings):
    episodes: int = Field(16, ge=2)
    """Episodes in a batch."""
    optimiser: Literal["muon", "adam"] = "adam"
    """Adam, or Muon for the weight matrices."""
    learning_rate: float = Field(0.01, gt=0)
    """The learning rate at its peak."""


class Sampler:
    CHECKPOINTED = ("running", "finished", "optimiser")

    def __init__(self, trainer: Trainer, settings: OnPolicySettings) -> None:
        self.trainer, self.settings = trainer, settings
        self.optimiser = Optimiser(trainer.network, settings, max(1, settings.steps))
        self.running: list[list[Any]] = [[] for _ in range(settings.lanes)]
        self.finished: list[Trace] = []

    def batches(self) -> Iterator[list[Trace]]:
        trainer, envs = self.trainer, self.trainer.envs
        for steps_taken in trainer.rounds(self):
            envs.begin()
            observations, masks = envs.observe()
            logits = legal_only(outputs(trainer.network, observations), masks)
            actions = (logits + trainer.rng.gumbel(size=logits.shape)).argmax(1)
            for step in envs.step(actions):
                self._store(step, logits.shape[1])
            trainer.log()
            if len(self.finished) >= self.settings.episodes:
                self.optimiser.taken = steps_taken  # its schedule follows steps: updates are uneven
                batch, self.finished = self.finished, []
                yield batch

    def log_chances(self, batch: list[Trace]) -> Tensor:
        """Of each action that was taken, under the network as it is now."""
        network = self.trainer.network
        observations, masks, actions = (
            torch.from_numpy(np.concatenate([trace[part] for trace in batch])).to(
                network.scale.device
            )
            for part in _COLUMNS[:3]
        )
        logits = network(observations).where(masks, -torch.inf)
        return logits.log_softmax(1).gather(1, actions[:, None])[:, 0]

    def _store(self, step: Step, actions: int) -> None:
        rows = self.running[step.episode.index]
        mask = np.ones(actions, bool) if step.mask is None else step.mask
        rows.append([np.array(step.observation), mask, step.action, step.reward])
        if step.episode.is_over:
            columns = map(np.array, zip(*rows, strict=True))
            self.finished.append(dict(zip(_COLUMNS, columns, strict=True)))
            rows.clear()
