"""Small problems and searches for the tests."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import torch

from rlyard.families.bbo.neural.steering import Steered
from rlyard.families.bbo.problem.catalogue import Function, FunctionInstance
from rlyard.families.bbo.problem.checker import play
from rlyard.families.bbo.problem.functions import SuiteCosts
from rlyard.families.bbo.search.batched import PopulationSearch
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


def runs(solver, problem, count=8):
    cases = [FunctionInstance(problem, instance + 1) for instance in range(count)]
    return [run for played in play(solver, cases, range(count)) for run in played.runs]


def steered(design, network):
    return partial(PopulationSearch, partial(Steered, design, network))


def log_errors(solver, problem, count=8):
    return np.array([run.log_error for run in runs(solver, problem, count)])


def errors_of(land, points):
    errors = np.empty(len(points))
    SuiteCosts(land).evaluate(np.ascontiguousarray(points), errors)
    return errors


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
