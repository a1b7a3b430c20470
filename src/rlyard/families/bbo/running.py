"""Runs a search on a batch of problems. This, and not the search, counts the budget."""

import hashlib
from collections.abc import Callable

import torch

from rlyard.families.bbo.problems.batch import Batch
from rlyard.families.bbo.search.arena import Arena, Search
from rlyard.families.bbo.targets import FINAL_TARGET, Run

Start = Callable[[Arena], Search]


def seeded(device: str, seed: int, purpose: str) -> torch.Generator:
    """Each purpose has a stream of its own."""
    digest = hashlib.sha256(f"{seed} {purpose}".encode()).digest()
    return torch.Generator(device).manual_seed(int.from_bytes(digest[:7]))


def arena_for(batch: Batch, generator: torch.Generator) -> Arena:
    return Arena(
        episodes=len(batch.problems),
        dimension=batch.dimension,
        budget=batch.budget,
        generator=generator,
    )


@torch.inference_mode()
def run_batch(start: Start, batch: Batch, generator: torch.Generator) -> list[Run]:
    """Stops at the budget, or once every episode has reached the final target.

    Where the optimum is unknown there may be better to find, so those episodes never end early.
    """
    ends = [FINAL_TARGET if p.function.knows_optimum else -torch.inf for p in batch.problems]
    search, used = start(arena_for(batch, generator)), 0
    errors = batch.optima.new_empty(len(batch.problems), batch.budget)
    best = torch.full_like(batch.optima, torch.inf)
    while True:
        costs = batch.costs(search.ask()[:, : batch.budget - used])
        latest = costs - batch.optima[:, None]
        errors[:, used : used + costs.shape[1]] = latest
        used, best = used + costs.shape[1], best.minimum(latest.amin(1))
        if used == batch.budget or best.max() <= min(ends):
            return list(map(Run.from_errors, errors[:, :used].cpu().numpy(), ends))
        search.tell(costs)
