"""The study's batched searches, sized for one user's problem."""

import math
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from rlyard.contract import InputError
from rlyard.families.bbo.agents import gleet, rlde_afl
from rlyard.families.bbo.baselines import de, pso, random_search, shade
from rlyard.families.bbo.neural.layers import Network
from rlyard.families.bbo.neural.steering import Steered
from rlyard.families.bbo.running import Start
from rlyard.families.bbo.search.swarm import Groups, SwarmSettings
from rlyard.learn.weights import load_weights

FEWEST_INDIVIDUALS = 10
FEWEST_DECISIONS = 10


def classical(method: str, dimension: int, budget: int) -> Start:
    """With the default study's settings."""
    size = _affordable(100, budget)
    match method:
        case "de":
            return de.Settings(kind="de", population=size).start
        case "shade":
            return shade.Settings(kind="shade", population=size, final_population=size).start
        case "l_shade":
            return shade.shrinking(dimension, budget).start
        case "pso":
            return pso.Settings(kind="pso", backbone=SwarmSettings(population=size)).start
        case "dms_pso":
            swarm = SwarmSettings(population=size // 3 * 3, groups=Groups(), acceleration=2.9889)
            return pso.Settings(kind="pso", backbone=swarm).start
    return random_search.Settings(kind="random_search").start


def load_agent(path: Path) -> tuple[gleet.Settings | rlde_afl.Settings, Network]:
    weights, description = load_weights(path, "bbo")
    try:
        stored = description["settings"] | {"init_from": None}
        module = {"gleet": gleet, "rlde_afl": rlde_afl}[stored["kind"]]
        agent = module.Settings.model_validate(stored)
    except (KeyError, TypeError, ValidationError) as error:
        raise InputError(f"{path}: describes no agent that this rlyard can build") from error
    return agent, agent.trained(weights, str(path))


def learned(path: Path, budget: int) -> tuple[str, Start]:
    """The method's name, and its search."""
    agent, network = load_agent(path)
    name, size = "rlde_afl", _affordable(agent.backbone.population, budget)
    if isinstance(agent, gleet.Settings):
        name = "gleet_pso"
        if groups := agent.backbone.groups:
            name, size = "gleet_dms_pso", math.ceil(size / groups.size) * groups.size
    changes = {
        "backbone": agent.backbone.model_copy(update={"population": size}),
        "hold": min(agent.hold, max(1, budget // (size * FEWEST_DECISIONS))),
    }
    return name, partial(Steered, agent.model_copy(update=changes), network)


def _affordable(population: int, budget: int) -> int:
    """A small budget goes further with fewer individuals. 20,000 evaluations afford 100."""
    return min(population, max(FEWEST_INDIVIDUALS, round(math.sqrt(budget / 2))))
