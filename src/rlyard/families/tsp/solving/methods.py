"""The methods that `solve` offers. Each imports only what it needs: torch takes seconds."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from rlyard.contract import InputError
from rlyard.families.tsp.problem.instance import Instance, Tour
from rlyard.families.tsp.settings import LARGEST_STUDY_INSTANCE, Decoding

SHIPPED_WEIGHTS = Path(__file__).with_name("pomo.safetensors")
KICKS_PER_CITY, MOST_KICKS = 20, 20_000  # the work of a search that is given no time limit


class Method(NamedTuple):
    policy: Decoding | None = None
    searches: bool = False
    keeps_tables: bool = False  # of n by n numbers


METHODS = {
    "local_search": Method(searches=True),
    "policy": Method("x8", keeps_tables=True),
    "policy_greedy": Method("greedy", keeps_tables=True),
    "policy_local_search": Method("greedy", searches=True, keeps_tables=True),
    "farthest_insertion": Method(keeps_tables=True),
    "nearest_neighbour": Method(),
}


def prepare(
    name: str, instance: Instance, weights: Path | None, seed: int
) -> Callable[[float | None], Tour]:
    """Loads and compiles what the method needs. What it returns solves, by a deadline or None."""
    method, size = METHODS[name], len(instance)
    if method.keeps_tables and size > LARGEST_STUDY_INSTANCE:
        raise InputError(
            f"{instance.name}: has {size:,} cities, and {name} takes up to"
            f" {LARGEST_STUDY_INSTANCE:,}; use local_search"
        )
    build = _builder(name, weights or SHIPPED_WEIGHTS)
    if not method.searches:
        return lambda _: build(instance)

    from rlyard.families.tsp.search.iterated import compile_search, local_search

    if size > 3:
        compile_search()

    def search(deadline: float | None) -> Tour:
        # A small instance is long solved before its time is up, so kicks are limited then too.
        kicks = min(KICKS_PER_CITY * size, MOST_KICKS) if deadline is None else 10 * size**2
        start, deadline = build(instance), math.inf if deadline is None else deadline
        return local_search(instance, start=start, kicks=kicks, seed=seed, deadline=deadline)

    return search


def _builder(name: str, weights: Path) -> Callable[[Instance], Tour]:
    if decoding := METHODS[name].policy:
        from rlyard.families.tsp.solving.trained import policy_solver

        return policy_solver(weights, decoding)
    if name == "farthest_insertion":
        from rlyard.families.tsp.baselines.farthest_insertion import farthest_insertion

        return farthest_insertion
    from rlyard.families.tsp.search.space import nearest_neighbour_tour

    return nearest_neighbour_tour
