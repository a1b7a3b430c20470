"""What the agents share: their settings, a stream of instances, and validation."""

import zlib
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Self

import numpy as np
import torch
from pydantic import Field, model_validator
from torch import Tensor

from rlyard.contract import AgentSettings, InputError, Training
from rlyard.families.tsp.neural.decoding import decode
from rlyard.families.tsp.neural.policy import Policy
from rlyard.families.tsp.neural.settings import NetworkSettings
from rlyard.families.tsp.problem.checker import tour_length
from rlyard.families.tsp.problem.datasets import load_cases
from rlyard.families.tsp.problem.distributions import clustered, uniform
from rlyard.families.tsp.problem.instance import Floats
from rlyard.families.tsp.settings import Size
from rlyard.learn.optimiser import Optimiser, OptimiserSettings
from rlyard.learn.weights import load_weights


class TrainerSettings(AgentSettings, OptimiserSettings):
    steps: int = Field(ge=0)
    batch_size: int = Field(ge=1)
    min_cities: Size = 20
    max_cities: Size = 50
    clustered_share: float = Field(0.3, ge=0, le=1)
    folder_share: float = Field(0.5, ge=0, le=1)
    gradient_share: float = Field(0.2, gt=0, le=1)
    validations: int = Field(10, ge=1)
    network: NetworkSettings = NetworkSettings()

    @model_validator(mode="after")
    def _sizes_are_ordered(self) -> Self:
        if self.min_cities > self.max_cities:
            raise ValueError(f"min_cities {self.min_cities} is above max_cities {self.max_cities}")
        return self

    @model_validator(mode="after")
    def _starting_weights_fit(self) -> Self:
        if self.init_from is not None:
            try:
                weights, _ = load_weights(Path(self.init_from), "tsp")
                Policy(self.network).import_weights(weights, self.init_from)
            except InputError as error:
                raise ValueError(f"init_from: {error}") from None
        return self


class Trainer:
    """One run's policy, optimiser and random generators."""

    def __init__(self, settings: TrainerSettings, job: Training) -> None:
        self.settings, self.job, self.device = settings, job, job.device
        self.policy = Policy(settings.network, job.seed).to(self.device)
        if job.initial_weights is not None:
            self.policy.import_weights(job.initial_weights, str(settings.init_from))
        self.optimiser = Optimiser(self.policy, settings, settings.steps)
        self.move_generator = torch.Generator(self.device).manual_seed(job.seed)
        self.generator = np.random.default_rng([job.seed, zlib.crc32(b"training")])

        self._validation = load_cases([job.data["generated"]])
        folders = [folder for name, folder in job.data.items() if name != "generated"]
        maps = [case.instance for case in load_cases(folders) if case.instance.has_coordinates]
        self._maps = [instance.in_unit_square() for instance in maps]
        if folders and max(map(len, self._maps), default=0) < settings.min_cities:
            raise InputError(
                "params.yaml: tsp.train_folders: no file has coordinates for"
                f" {settings.min_cities} cities, which is {job.name}'s min_cities"
            )

    def steps(self, *own_state: object) -> Iterator[int]:
        """Counts from 1, and records the validation gap and keeps checkpoints on the way."""
        total, count = self.settings.steps, self.settings.validations
        validated = {total * (k + 1) // count for k in range(count)}
        self._validate(0)
        state = [self.policy, self.optimiser, self.move_generator, self.generator, *own_state]
        for done in self.job.resumable(total, state):
            yield done + 1
            if done + 1 in validated:
                self._validate(done + 1)

    def draw_size(self) -> int:
        low, high = self.settings.min_cities, self.settings.max_cities
        return int(self.generator.integers(low, high, endpoint=True))

    def draw_instances(self, count: int, size: int) -> Tensor:
        points = np.stack([self.draw_instance(size) for _ in range(count)])
        return torch.tensor(points, dtype=torch.float32, device=self.device)

    def draw_instance(self, size: int) -> Floats:
        maps = [points for points in self._maps if len(points) >= size]
        if maps and self.generator.random() < self.settings.folder_share:
            return self._excerpt(maps[self.generator.integers(len(maps))], size)
        is_clustered = self.generator.random() < self.settings.clustered_share
        return (clustered if is_clustered else uniform)(self.generator, size)

    def _excerpt(self, points: Floats, size: int) -> Floats:
        """Some of the cities around a random one, in one of the square's eight orientations."""
        nearest = (
            np.square(points - self.generator.choice(points)).sum(axis=1).argsort(kind="stable")
        )
        region = nearest[: self.generator.integers(size, 3 * size)]
        excerpt = points[self.generator.choice(region, size, replace=False)]
        excerpt = excerpt[:, self.generator.permutation(2)] * self.generator.choice([-1, 1], 2)
        excerpt -= excerpt.min(axis=0)
        return excerpt / (excerpt.max() or 1.0)

    def _validate(self, step: int) -> None:
        gaps = []
        for _, group in groupby(self._validation, lambda case: len(case.instance)):
            cases = list(group)
            tours = decode(self.policy, [case.instance for case in cases], "greedy", rollouts=1)
            for case, tour in zip(cases, tours, strict=True):
                gaps.append(case.gap(tour_length(case.instance, tour)) or 0.0)
        self.job.record(step, validation_gap=float(np.mean(gaps)))
