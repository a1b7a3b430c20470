"""RLDE-AFL's 14 mutations and 3 crossovers. Each individual may use a different one."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from rlyard.families.bbo.search.episodes import EpisodeBatch, rows

Difference = tuple[str, str, str]  # weight * (member - member)
_TO_PBEST = ("F", "pbest", "x")

# A donor is a base member plus weighted differences. partners.py says who the members are.
MUTATIONS: dict[str, tuple[str, list[Difference]]] = {
    "best_1": ("best", [("F", "r1", "r2")]),
    "best_2": ("best", [("F", "r1", "r2"), ("F", "r3", "r4")]),
    "rand_1": ("r1", [("F", "r2", "r3")]),
    "rand_2": ("r1", [("F", "r2", "r3"), ("F", "r4", "r5")]),
    "current_to_best": ("x", [("F", "best", "x"), ("F", "r1", "r2")]),
    "rand_to_best": ("r1", [("F", "best", "r2"), ("F", "r3", "r4")]),
    "current_to_rand": ("x", [("K", "r1", "x"), ("F", "r2", "r3")]),
    "current_to_pbest": ("x", [_TO_PBEST, ("F", "r1", "r2")]),
    "proximity": ("near1", [("F", "near2", "near3")]),
    "topographical": ("local_best", [("F", "r1", "r2")]),
    "jade": ("x", [_TO_PBEST, ("F", "r1", "a1")]),
    "hard_de": ("x", [_TO_PBEST, ("F2", "r1", "a1"), ("F2", "r1", "a2")]),
    "current_to_rand_archive": ("x", [("F", "r1", "a1")]),
    "weighted_rand_to_qbest": ("centre", [("F", "r1", "centre"), ("F F2", "pbest", "r2")]),
}
CROSSOVERS = ("binomial", "exponential", "p_binomial")
PARAMETERS = ("F", "p", "F2", "Cr", "pc")
_WEIGHTS = ("F", "F2", "F F2", "K")


class Mutations:
    """A pool of mutations as tables, so that one pass serves a whole population."""

    def __init__(self, names: Sequence[str], batch: EpisodeBatch) -> None:
        self.batch, formulas = batch, [MUTATIONS[name] for name in names]
        longest = max(len(differences) for _, differences in formulas)
        members, weights = [], []
        for base, differences in formulas:
            padded = differences + [("F", base, base)] * (longest - len(differences))
            members.append([base, *(member for _, *pair in padded for member in pair)])
            weights.append([_WEIGHTS.index(weight) for weight, _, _ in padded])
        self.members = sorted({member for row in members for member in row})
        slots = [[self.members.index(member) for member in row] for row in members]
        self._slots = torch.tensor(slots, device=batch.device).T
        self._weights = torch.tensor(weights, device=batch.device).T
        self._uses_k = any(_WEIGHTS.index("K") in row for row in weights)
        self._users = {
            member: torch.tensor([member in row for row in members], device=batch.device)
            for member in self.members
        }

    def users(self, member: str, chosen: Tensor) -> Tensor:
        """Which individuals chose a mutation that needs this member."""
        return self._users[member][chosen]

    def donors(
        self, pool: Tensor, partners: Mapping[str, Tensor], chosen: Tensor, f: Tensor, f2: Tensor
    ) -> Tensor:
        """`partners` index `pool`. `chosen` is each individual's place in the list of names."""
        k = self.batch.uniform(chosen.shape[1]) if self._uses_k else f
        factors = torch.stack([f, f2, f * f2, k]).gather(0, self._weights[:, chosen]).double()
        indices = torch.stack([partners[member] for member in self.members])
        base, *pairs = indices.gather(0, self._slots[:, chosen])
        donors = rows(pool, base)
        for factor, plus, minus in zip(factors, pairs[::2], pairs[1::2], strict=True):
            donors.addcmul_(rows(pool, plus).sub_(rows(pool, minus)), factor[..., None])
        return donors


def crossover_mask(rates: Tensor, exponential: Tensor, starts: Tensor, draws: Tensor) -> Tensor:
    """1 where a coordinate comes from the donor. `draws` has a uniform number for each."""
    dimension = draws.shape[-1]
    # Going on while a draw is below the rate gives a geometric length, which one draw can set.
    extra = (draws[..., 0].clamp_min(1e-30).log() / rates.clamp_max(1 - 1e-7).log()).floor_()
    cycle = torch.arange(dimension, device=draws.device)
    steps_from = ((cycle - cycle[:, None]) % dimension).float()
    steps = steps_from.index_select(0, starts.flatten()).view_as(draws)
    in_run = (1 + extra * exponential)[..., None] - steps
    by_chance = ((rates * ~exponential)[..., None] - draws).ceil_()
    return in_run.maximum(by_chance).clamp_(0, 1).double()
