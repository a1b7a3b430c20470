"""The methods that `solve` offers. Each imports only what it needs: torch takes seconds."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from rlyard.contract import InputError
from rlyard.families.tsp.problem.instance import Instance, Tour
from rlyard.families.tsp.settings import LARGEST_STUDY_INSTANCE, Decoding

SHIPPED_WEIGHTS = Path(__file__).with_name("pomo.safetensors")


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


def builder(
    name: str, instance: Instance, weights: Path | None
) -> Callable[[Instance], Tour] | None:
    """Loads what builds the method's closed tour. Local search builds its own."""
    method, size = METHODS[name], len(instance)
    if method.keeps_tables and size > LARGEST_STUDY_INSTANCE:
        raise InputError(
            f"{instance.name}: has {size:,} cities, and {name} takes up to"
            f" {LARGEST_STUDY_INSTANCE:,}; use local_search"
        )
    if method.policy:
        from rlyard.families.tsp.solving.trained import policy_solver

        return policy_solver(weights or SHIPPED_WEIGHTS, method.policy)
    if name == "farthest_insertion":
        from rlyard.families.tsp.baselines.farthest_insertion import farthest_insertion

        return farthest_insertion
    if name == "nearest_neighbour":
        from rlyard.families.tsp.search.space import nearest_neighbour_tour

        return nearest_neighbour_tour
    return None
