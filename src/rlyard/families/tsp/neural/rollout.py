"""Plays a policy in the environment, and gives the REINFORCE loss of what it played."""

from typing import NamedTuple

import torch
from torch import Tensor

from rlyard.families.tsp.neural.decoder import Tables
from rlyard.families.tsp.neural.environment import TspEnvironment
from rlyard.families.tsp.neural.geometry import rows

_CACHED_WEIGHTS = 500_000  # attention weights in one pass


class Rollouts(NamedTuple):
    tours: Tensor  # (B, S, n)
    lengths: Tensor  # (B, S)
    chances: Tensor  # (B, S, n - 1): the probability of each move, which is 1 when greedy


@torch.no_grad()
def roll_out(
    tables: Tables, points: Tensor, starts: Tensor, generator: torch.Generator | None = None
) -> Rollouts:
    """One tour from each of the (B, S) starts: sampled with a generator, and greedy without."""
    parts = [
        _roll_out(tables.detached(part), points[part], starts[part], generator)
        for part in _cache_sized_parts(tables, starts.shape[1])
    ]
    return Rollouts(*map(torch.cat, zip(*parts, strict=True)))


def _roll_out(
    tables: Tables, points: Tensor, starts: Tensor, generator: torch.Generator | None
) -> Rollouts:
    environment = TspEnvironment(points, starts, sparse=True)
    remaining, current, chances = tables.remaining(starts, environment.mask), starts, []
    if generator is not None:
        shape = (points.shape[1] - 1, *starts.shape, 1)
        draws = 1 - torch.rand(shape, generator=generator, device=points.device)  # never 0
    reward, last_step = points.new_zeros(starts.shape), points.shape[1] - 2
    for step in range(last_step + 1):
        logits = tables.logits(current, remaining)
        if generator is None:
            current = _argmax(logits)
        else:
            probabilities = logits.softmax(-1)
            cumulative = probabilities.cumsum(-1)
            drawn = torch.searchsorted(cumulative, draws[step] * cumulative[..., -1:])
            drawn.clamp_(max=points.shape[1] - 1)  # only NaN goes further, and is reported below
            if points.is_cuda:  # a parallel sum can step up at a city of probability 0
                impossible = probabilities.gather(-1, drawn) == 0
                drawn = torch.where(impossible, logits.argmax(-1, keepdim=True), drawn)
            chances.append(probabilities.gather(-1, drawn))
            current = drawn[..., 0]
        if step == last_step and logits.isnan().any():
            raise FloatingPointError("the policy gives NaN; is the learning rate too high?")
        reward, _ = environment.step(current, check=False)
        tables.visit(remaining, current)
    certain = reward.new_ones(()).expand(*starts.shape, last_step + 1)
    return Rollouts(environment.tours, -reward, torch.cat(chances, -1) if chances else certain)


def log_probabilities(tables: Tables, tours: Tensor, moves: Tensor) -> Tensor:
    """Scores moves of finished tours, all in one pass.

    `tours` is (B, S, n), and `moves` is (B, M): move t of tour s has the number s (n - 1) + t.
    """
    size, cities = tours.shape[-1], tours.flatten(1)
    tour, step = moves // (size - 1), moves % (size - 1)
    start, current, chosen = (cities.gather(1, tour * size + at) for at in (0, step, step + 1))
    visited_at = torch.empty_like(tours, dtype=torch.float32).scatter_(
        -1, tours, torch.arange(size, device=tours.device, dtype=torch.float32).expand_as(tours)
    )
    free = (rows(visited_at, tour) - step[..., None]).clamp_(0, 1)
    logits = tables.logits(current, tables.remaining(start, free))
    return logits.log_softmax(-1).gather(-1, chosen[..., None])[..., 0]


def reinforce_loss(
    tables: Tables, sampled: Rollouts, excess: Tensor, share: float, generator: torch.Generator
) -> Tensor:
    """A number whose gradient is that of the mean over tours of `excess` (length minus baseline)
    times the summed log-probability.

    Most moves are near certain and so have almost no gradient. Only a `share` of them is scored,
    picked by priority sampling (Duffield, Lund and Thorup, 2007), which leaves the sum unbiased.
    """
    factors = excess[..., None].expand_as(sampled.chances).flatten(1)
    batch, count = factors.shape
    kept = max(1, round(share * count))
    if kept >= count:
        moves = torch.arange(count, device=factors.device).expand(batch, -1)
    else:
        importance = factors.abs() * (1 - sampled.chances.flatten(1)) + 1e-12
        draws = 1 - torch.rand(importance.shape, generator=generator, device=factors.device)
        priorities, moves = (importance / draws).topk(kept + 1)
        threshold, moves = priorities[:, -1:], moves[:, :-1]
        factors = factors.gather(1, moves) * (threshold / importance.gather(1, moves)).clamp(min=1)

    # Each block goes back as far as the tables at once, while its large tensors are in the cache.
    parts, block = [], _queries_a_pass(tables)
    for part in _cache_sized_parts(tables, moves.shape[1]):
        parts.append(leaves := tables.detached(part))
        for some, weights in zip(
            moves[part].split(block, 1), factors[part].split(block, 1), strict=True
        ):
            log_probabilities(leaves, sampled.tours[part], some).backward(weights / excess.numel())
    products = [
        (table * torch.cat([getattr(leaves, name).grad for leaves in parts])).sum()
        for name, table in tables.tensors().items()
    ]
    return torch.stack(products).sum()


def _queries_a_pass(tables: Tables) -> int:
    """On a CPU, a pass through main memory costs several times as much as one through the cache."""
    _, heads, size, _ = tables.from_current.shape
    return max(size, _CACHED_WEIGHTS // (heads * size)) if tables.values.is_cpu else 2**40


def _cache_sized_parts(tables: Tables, queries: int) -> list[slice]:
    most = max(1, _queries_a_pass(tables) // queries)
    return [slice(first, first + most) for first in range(0, len(tables.values), most)]


def _argmax(logits: Tensor) -> Tensor:
    if logits.is_cpu:  # NumPy's is vectorised, and ten times quicker than torch's
        return torch.from_numpy(logits.numpy().argmax(-1))
    return logits.argmax(-1)
