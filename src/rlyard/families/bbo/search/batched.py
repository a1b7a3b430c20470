"""The packaged methods' faster paths: one search for a whole batch of problems, in torch, or one
that is compiled together with the function."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from rlyard.families.bbo.problem.batch import MOST_EPISODES, Batch
from rlyard.families.bbo.problem.box import Array, Box
from rlyard.families.bbo.problem.catalogue import Case
from rlyard.families.bbo.problem.checker import Solving, stream
from rlyard.families.bbo.problem.protocol import Problem, Search
from rlyard.families.bbo.problem.runs import FINAL_TARGET, Run
from rlyard.families.bbo.search.episodes import BatchedSearch, EpisodeBatch

Start = Callable[[EpisodeBatch], BatchedSearch]


@dataclass
class BatchedSolver:
    """A Solver like any other, which scoring knows how to run on many problems at once."""

    start: Start
    batch_size: int = MOST_EPISODES
    most_runs: int | None = None  # of evaluation.runs

    def __call__(self, problem: Problem) -> Search:
        return _InBounds(self.start, problem)

    def start_on(self, task: str) -> Start:
        return self.start

    def choices(self) -> dict[str, NDArray[np.float32]]:
        """What it chose in the runs so far, for the report."""
        return {}


class CompiledSolver(ABC):
    """A Solver like any other, which also has a way to make a counted and checked run quickly."""

    @abstractmethod
    def __call__(self, problem: Problem) -> Search: ...

    @abstractmethod
    def run(self, case: Case, generator: np.random.Generator, solving: Solving) -> Run: ...

    def choices(self) -> dict[str, NDArray[np.float32]]:
        """What it chose in the runs so far, for the report."""
        return {}


class _InBounds:
    def __init__(self, start: Start, problem: Problem) -> None:
        self.search = OneEpisode(start, problem.dimension, problem.budget, problem.generator)
        self.box, self.budget = Box(problem.lower, problem.upper), problem.budget

    def ask(self) -> Array:
        return self.box.points(self.search.ask()[: self.budget])

    def tell(self, costs: Array) -> None:
        self.search.tell(np.array(costs, dtype=np.float64))


def seeded(device: str, seed: int, purpose: str) -> torch.Generator:
    return torch.Generator(device).manual_seed(stream(seed, purpose))


def episodes_on(batch: Batch, generator: torch.Generator) -> EpisodeBatch:
    return EpisodeBatch(
        episodes=len(batch.problems),
        dimension=batch.dimension,
        budget=batch.budget,
        generator=generator,
    )


@torch.inference_mode()
def run_batch(
    start: Start, batch: Batch, generator: torch.Generator, solving: Solving = nullcontext
) -> list[Run]:
    """Stops at the budget, or once every episode has reached the final target.

    Where the optimum is unknown there may be better to find, so those episodes never end early.
    """
    ends = [FINAL_TARGET if p.function.knows_optimum else -torch.inf for p in batch.problems]
    with solving():
        search, used = start(episodes_on(batch, generator)), 0
    errors = batch.optima.new_empty(len(batch.problems), batch.budget)
    best = torch.full_like(batch.optima, torch.inf)
    while True:
        with solving():
            points = search.ask()
        costs = batch.costs(points[:, : batch.budget - used])
        latest = costs - batch.optima[:, None]
        errors[:, used : used + costs.shape[1]] = latest
        used, best = used + costs.shape[1], best.minimum(latest.amin(1))
        if used == batch.budget or best.max() <= min(ends):
            return list(map(Run.from_errors, errors[:, :used].cpu().numpy(), ends))
        with solving():
            search.tell(costs)


class OneEpisode:
    """On the CPU, since one episode cannot fill a GPU."""

    def __init__(
        self,
        start: Callable[[EpisodeBatch], BatchedSearch],
        dimension: int,
        budget: int,
        rng: np.random.Generator,
    ) -> None:
        generator = torch.Generator().manual_seed(int(rng.integers(2**63)))
        with torch.inference_mode():
            batch = EpisodeBatch(
                episodes=1, dimension=dimension, budget=budget, generator=generator
            )
            self.search = start(batch)

    @torch.inference_mode()
    def ask(self) -> Array:
        return self.search.ask()[0].numpy()

    @torch.inference_mode()
    def tell(self, costs: Array) -> None:
        self.search.tell(torch.from_numpy(costs)[None])
