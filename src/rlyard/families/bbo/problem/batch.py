"""Instances of several functions, evaluated side by side."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import torch
from torch import Tensor

from rlyard.families.bbo.problem import bbob, cec
from rlyard.families.bbo.problem.bases import Objective
from rlyard.families.bbo.problem.bbob_instances import Instances
from rlyard.families.bbo.problem.catalogue import Case, Function, OwnSource
from rlyard.families.bbo.problem.own import own_objective

HALF_WIDTHS = {"bbob": bbob.HALF_WIDTH, "cec": cec.HALF_WIDTH}
MOST_EPISODES = 96
MOST_EVALUATIONS = 20_000_000  # of a batch, which a run keeps in memory


class Batch:
    """Problems of one dimension and budget. Points are [problems, n, D], in [-1, 1]."""

    def __init__(self, problems: Sequence[Case], device: str) -> None:
        self.problems, self.device = problems, device
        self.dimension, self.budget = _shape(problems[0])
        parts = [
            _build(function, [problem.instance for problem in alike], device)
            for function, alike in groupby(problems, lambda problem: problem.function)
        ]
        self._objectives = [objective for objective, _ in parts]
        self._sizes = [len(optima) for _, optima in parts]
        self.optima = torch.cat([optima for _, optima in parts])

    def costs(self, points: Tensor) -> Tensor:
        pieces = zip(self._objectives, points.split(self._sizes), strict=True)
        return torch.cat([objective(piece) for objective, piece in pieces])


def batches(problems: Sequence[Case], device: str, most: int = MOST_EPISODES) -> Iterator[Batch]:
    for (_, budget), group in groupby(sorted(problems, key=_shape), _shape):
        alike, size = list(group), max(1, min(most, MOST_EVALUATIONS // budget))
        for start in range(0, len(alike), size):
            yield Batch(alike[start : start + size], device)


def _shape(problem: Case) -> tuple[int, int]:
    return problem.function.dimension, problem.function.budget


def _build(function: Function, ids: list[int], device: str) -> tuple[Objective, Tensor]:
    """The costs of some instances of a function, and each one's optimum."""
    zeros = torch.zeros(len(ids), dtype=torch.float64, device=device)
    if function.own:
        return _own(function.own), zeros + function.own.reference
    if function.suite == "cec":
        costs = cec.CecInstances(function.number, ids, function.dimension, device)
        return lambda points: costs(cec.HALF_WIDTH * points), zeros
    instances = Instances(function.number, ids, function.dimension, device)
    errors = bbob.BUILDERS[function.number](instances)
    optima = instances.optima
    return lambda points: errors(bbob.HALF_WIDTH * points) + optima, optima[:, 0]


def _own(source: OwnSource) -> Objective:
    objective = own_objective(source.file, source.settings)

    def costs(points: Tensor) -> Tensor:
        values = objective(points.flatten(0, 1).cpu().numpy())
        return torch.as_tensor(values, device=points.device).view(points.shape[:2])

    return costs
