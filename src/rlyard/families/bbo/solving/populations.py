"""The study's batched searches, sized for one user's problem."""

import math
from functools import partial
from pathlib import Path

import numpy as np

from rlyard.contract import InputError
from rlyard.families.bbo.agents import gleet, rlde_afl
from rlyard.families.bbo.baselines import random_search
from rlyard.families.bbo.neural.design import Design
from rlyard.families.bbo.neural.layers import Network
from rlyard.families.bbo.neural.steering import Steered
from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.search import shade
from rlyard.families.bbo.search.batched import OneEpisode, Start
from rlyard.families.bbo.search.evolution import DeSettings, plain_evolution
from rlyard.families.bbo.search.swarm import Groups, SwarmSettings, plain_swarm
from rlyard.families.bbo.solving.methods import Evaluated, Proposer
from rlyard.learn.weights import load_agent, load_weights

KINDS = {"gleet": gleet, "rlde_afl": rlde_afl}
FEWEST_INDIVIDUALS = 10
FEWEST_DECISIONS = 10


def classical(method: str, dimension: int, budget: int) -> Start:
    """With the default study's settings."""
    size = _affordable(100, budget)
    match method:
        case "de":
            return partial(plain_evolution, DeSettings(population=size))
        case "shade":
            steady = shade.ShadeSettings(population=size, final_population=size)
            return partial(shade.Shade, steady)
        case "l_shade":
            return partial(shade.Shade, shade.shrinking(dimension, budget))
        case "pso":
            return partial(plain_swarm, SwarmSettings(population=size), 0.5)
        case "dms_pso":
            swarm = SwarmSettings(population=size // 3 * 3, groups=Groups(), acceleration=2.9889)
            return partial(plain_swarm, swarm, 0.5)
    return random_search.RandomSearch


def load_network(path: Path) -> tuple[Design, Network]:
    stored = load_weights(path, "bbo")[1].get("settings")
    if (
        isinstance(stored, dict)
        and isinstance(kind := stored.get("kind"), str)
        and kind not in KINDS
    ):
        raise InputError(
            f"{path}: these weights are for a study's own agent, {kind}, and only those of"
            " the packaged agents can be used here; rlyard.Study's `load` gives its solver"
        )
    settings, weights = load_agent(path, "bbo", {k: agent.Settings for k, agent in KINDS.items()})
    design = KINDS[settings.kind].design(settings)
    return design, design.trained(weights, str(path))


def learned(path: Path, budget: int) -> tuple[str, Start]:
    """The method's name, and its search."""
    design, network = load_network(path)
    settings = design.settings
    assert isinstance(settings, gleet.Settings | rlde_afl.Settings)
    name, size = "rlde_afl", _affordable(settings.backbone.population, budget)
    if isinstance(settings, gleet.Settings):
        name = "gleet_pso"
        if groups := settings.backbone.groups:
            name, size = "gleet_dms_pso", math.ceil(size / groups.size) * groups.size
    changes = {
        "backbone": settings.backbone.model_copy(update={"population": size}),
        "hold": min(settings.hold, max(1, budget // (size * FEWEST_DECISIONS))),
    }
    resized = KINDS[settings.kind].design(settings.model_copy(update=changes))
    return name, partial(Steered, resized, network)


def start_population(
    search: Start,
    dimension: int,
    budget: int,
    rng: np.random.Generator,
    *,
    start: Evaluated | None = None,
    resolution: Array | None = None,
) -> Proposer:
    """A population takes no differences, so it has no use for the resolution."""
    if start is None:
        return OneEpisode(search, dimension, budget, rng)
    return _WithMember(OneEpisode(search, dimension, budget + 1, rng), start)


class _WithMember:
    """As in SciPy, a given point replaces the first individual. Its cost is known already."""

    def __init__(self, search: OneEpisode, member: Evaluated) -> None:
        self.search = search
        self.member: Evaluated | None = member

    def ask(self) -> Array:
        points = self.search.ask()
        if self.member is None:
            return points
        points[0] = self.member[0]  # the array shares the population's memory
        return points[1:]

    def tell(self, costs: Array) -> None:
        if self.member is not None:
            costs, self.member = np.append(self.member[1], costs), None
        self.search.tell(costs)


def _affordable(population: int, budget: int) -> int:
    """A small budget goes further with fewer individuals. 20,000 evaluations afford 100."""
    return min(population, max(FEWEST_INDIVIDUALS, round(math.sqrt(budget / 2))))
