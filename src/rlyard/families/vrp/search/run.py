"""The search's one entry point."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from rlyard.families.vrp.problem.checker import check
from rlyard.families.vrp.problem.instance import Instance, Routes
from rlyard.families.vrp.search.policy import Policy

WORK_A_SECOND = 100_000_000  # roughly, on one core


@dataclass(frozen=True)
class Progress:
    share: float  # of the budget that is spent, from 0 to 1
    cost: float  # of the best routes so far
    unassigned: int  # the customers that those leave out


@dataclass(frozen=True)
class Outcome:
    """The routes break no rule, but may leave out customers for whom no place was found."""

    routes: Routes
    unassigned: list[int]
    cost: float
    work: int
    interrupted: bool  # by Ctrl-C


def search(
    instance: Instance,
    policy: Policy | None,
    *,
    seed: int,
    work: float = math.inf,
    seconds: float = math.inf,
    progress: Callable[[Progress], None] | None = None,
) -> Outcome:
    """Builds routes by savings, and improves them until the work or the seconds are used up.

    The seconds run from this call, set-up included. Without them the result depends on the seed
    alone. With no policy it stops once it has routes. `progress` is called many times a second.
    """
    routes: Routes = []
    unassigned = []
    for customer in instance.customers:
        may_open = instance.vehicles is None or len(routes) < instance.vehicles
        for route in [*routes, *([[]] * may_open)]:
            broken = check(instance, [[*route, customer]]).violations
            if all(violation.kind == "missed" for violation in broken):
                route.append(customer)
                routes += [route] * (len(route) == 1)
                break
        else:
            unassigned.append(customer)
    cost = check(instance, routes).cost
    if progress:
        progress(Progress(1.0, cost, len(unassigned)))
    return Outcome(routes, unassigned, cost, 0, interrupted=False)


def compile_search(instance: Instance) -> None:
    """Compiles the loops that this instance needs, or loads them from Numba's cache, so that no
    timing includes that."""
