"""The value from which the errors of a user's function are measured."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rlyard.contract import InputError
from rlyard.families.bbo.problem.box import HUGE, Array
from rlyard.families.bbo.problem.functions import OwnCosts
from rlyard.families.bbo.problem.protocol import UnitSearch
from rlyard.families.bbo.problem.runs import FINAL_TARGET
from rlyard.families.bbo.search import shade
from rlyard.families.bbo.search.batched import OneEpisode
from rlyard.families.bbo.search.cma_es import CmaSettings, RestartingCma

BUDGETS = 3  # that each of the two searches for an unknown optimum may spend
PROBES = 10


def reference_value(costs: OwnCosts, budget: int) -> float:
    """The stated optimum, or else the best value that CMA-ES or L-SHADE sees."""

    def objective(scaled: Array) -> Array:
        return costs(costs.box.points(scaled))

    file, own, dimension = costs.file, costs.settings, len(costs.box.lower)
    rng, effort = np.random.default_rng(0), BUDGETS * budget
    probes = objective(rng.uniform(-1, 1, (PROBES, dimension)))
    if own.optimum is not None:
        best = own.optimum / own.scale
    else:
        searches: list[UnitSearch] = [
            RestartingCma(CmaSettings(), dimension, rng),
            OneEpisode(
                partial(shade.Shade, shade.shrinking(dimension, effort)), dimension, effort, rng
            ),
        ]
        best = min(probes.min(), *(_lowest(search, objective, effort) for search in searches))
    if best > HUGE:
        raise InputError(f"{file}: {own.function} gave no finite value within its bounds")
    if (probes - best <= FINAL_TARGET).all():
        raise InputError(
            f"{file}: random points of {own.function} already reach the last target, 1e-8;"
            " give it a `scale` near the size of its values, and check its `optimum`"
        )
    return float(best)


def _lowest(search: UnitSearch, objective: Callable[[Array], Array], left: int) -> float:
    best = np.inf
    while True:
        costs = objective(search.ask()[:left])
        best, left = min(best, costs.min()), left - len(costs)
        if not left:
            return best
        search.tell(costs)
