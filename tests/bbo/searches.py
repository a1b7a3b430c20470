"""Small problems and searches for the tests."""

from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

import torch

from rlyard.families.bbo.problem.batch import batches
from rlyard.families.bbo.problem.catalogue import Case, Function
from rlyard.families.bbo.search.batched import run_batch, seeded
from rlyard.families.bbo.search.episodes import EpisodeBatch


def episode_batch(episodes=2, dimension=4, budget=1000, seed=0, device="cpu"):
    generator = torch.Generator(device).manual_seed(seed)
    return EpisodeBatch(episodes=episodes, dimension=dimension, budget=budget, generator=generator)


def function(number, dimension=10, budget=2000, suite="bbob"):
    return Function(
        task=suite,
        suite=suite,
        number=number,
        dimension=dimension,
        budget=budget,
        instances=list(range(2001, 2021)),
        validation_instances=[1001, 1002],
    )


def runs(start, problem, count=8, device="cpu"):
    problems = [Case(problem, instance + 1) for instance in range(count)]
    generator = seeded(device, 0, "test")
    return [run for b in batches(problems, device) for run in run_batch(start, b, generator)]


def log_error(start, problem, count=8):
    return fmean(run.log_error for run in runs(start, problem, count))


@dataclass
class Job:
    out: Path
    name: str = "agent"
    seed: int = 0
    device: str = "cpu"
    initial_weights: dict | None = None
    curves: list = field(default_factory=list)

    @property
    def data(self):
        return {"generated": self.out}

    def resumable(self, count, state, label=""):
        return range(count)

    def progress(self, items, label=""):
        return iter(items)

    def record(self, step, **values):
        self.curves.append(values)
