"""SHADE 1.1 and, with a shrinking population, L-SHADE (Tanabe and Fukunaga, 2013 and 2014)."""

import math
from typing import Self

import torch
from pydantic import Field, model_validator
from torch import Tensor

from rlyard.contract import Settings
from rlyard.families.bbo.search.backbone import Action
from rlyard.families.bbo.search.episodes import EpisodeBatch
from rlyard.families.bbo.search.evolution import Evolution, EvolutionSettings

SPREAD = 0.1  # of F and Cr about a remembered pair


class ShadeSettings(Settings):
    population: int = Field(100, ge=6, le=10_000)
    """Individuals at the start."""
    final_population: int = Field(100, ge=4)
    """Individuals at the end. Fewer than at the start makes it L-SHADE."""
    memory: int = Field(6, ge=1)
    """Remembered pairs of F and Cr."""
    elite_share: float = Field(0.11, gt=0, le=1)
    """The best share of the population, from which each individual draws one to move towards."""
    archive: float = Field(1.0, ge=0, le=10)
    """The size of the archive of replaced parents, in populations."""

    @model_validator(mode="after")
    def _does_not_grow(self) -> Self:
        if self.final_population > self.population:
            raise ValueError("final_population should be at most population")
        return self


def shrinking(dimension: int, budget: int) -> ShadeSettings:
    """Sizes L-SHADE for any problem: at most 18 individuals a variable, fewer on a small budget."""
    size = max(10, min(18 * max(dimension, 5), round(math.sqrt(budget / 2))))
    return ShadeSettings(population=size, final_population=4, memory=5, archive=1.4)


class Shade:
    def __init__(self, settings: ShadeSettings, batch: EpisodeBatch) -> None:
        backbone = EvolutionSettings(
            population=settings.population,
            archive=settings.archive,
            mutations=["jade"],
            crossovers=["binomial"],
        )
        self.settings, self.batch, self.backbone = settings, batch, Evolution(backbone, batch)
        self.memory = torch.full(
            (batch.episodes, settings.memory, 2), 0.5, device=batch.device
        ).float()
        self.updates = batch.counters(1)

    def ask(self) -> Tensor:
        if self.backbone.used:
            self.drawn = self._draw()
            scales, rates = self.drawn.unbind(-1)
            shares = torch.full_like(scales, self.settings.elite_share)
            parameters = torch.stack([scales, shares, scales, rates, shares], -1)
            self.backbone.vary(Action(self.batch.counters(self.backbone.size, 2), parameters))
        return self.backbone.trials

    def tell(self, costs: Tensor) -> None:
        is_first = not self.backbone.used
        self.backbone.tell(costs)
        if not is_first:
            self._remember(self.backbone.gains)
        first, last = self.settings.population, self.settings.final_population
        size = round(first + (last - first) * self.backbone.progress)
        if size < self.backbone.size:
            self.backbone.shrink(size)

    def _draw(self) -> Tensor:
        batch, size = self.batch, self.backbone.size
        slots = batch.below(self.settings.memory, size)[..., None].expand(-1, -1, 2)
        scales, rates = self.memory.gather(1, slots).unbind(-1)
        # A Cauchy draw that is repeated until positive, by inverting that part of its distribution.
        lowest = (-scales / SPREAD).atan()
        angles = lowest + (math.pi / 2 - lowest) * batch.uniform(size)
        scales = scales + SPREAD * angles.clamp_max_(1.57).tan_()
        rates = (rates + SPREAD * batch.normal(size)) * (rates > 0)
        return torch.stack([scales, rates], -1).clamp_(0, 1)

    def _remember(self, gains: Tensor) -> None:
        """One slot takes the Lehmer means of the successful draws, weighted by their gains."""
        total = gains.sum(1, keepdim=True)
        weights = (gains / total.clamp_min(1e-300)).float()[:, None]
        means = (weights @ self.drawn.square()) / (weights @ self.drawn).clamp_min(1e-30)
        turn = self.batch.arange(self.settings.memory) == self.updates % self.settings.memory
        self.memory = means.where((turn & (total > 0))[..., None], self.memory)
        self.updates += total > 0
