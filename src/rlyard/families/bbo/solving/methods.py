"""The methods that minimize offers. Torch is imported only once one of them needs it."""

from pathlib import Path
from typing import Protocol

import numpy as np

from rlyard.contract import InputError, suggestion
from rlyard.families.bbo.problems.box import Array
from rlyard.families.bbo.search.cma_es import CmaSettings, RestartingCma

DEFAULT = "cma_then_shade"
AGENTS = ("rlde_afl", "gleet_pso", "gleet_dms_pso")
METHODS = (DEFAULT, "cma_es", "l_shade", "shade", "de", "pso", "dms_pso", "random_search", *AGENTS)


class Proposer(Protocol):
    """One episode in [-1, 1]^D."""

    def ask(self) -> Array: ...

    def tell(self, costs: Array) -> None: ...


def shipped_weights(agent: str) -> Path:
    return Path(__file__).with_name(f"{agent}.safetensors")


def start_method(
    method: str | None, weights: Path | None, dimension: int, budget: int, rng: np.random.Generator
) -> tuple[str, Proposer]:
    """With no method named, a weights file says which agent it is for."""
    if method is not None and method not in METHODS:
        hint = suggestion(str(method).lower(), METHODS)
        raise InputError(f"method {method!r} is unknown; {hint}")
    if weights and method not in (None, *AGENTS):
        raise InputError(f"method {method} takes no weights; {', '.join(AGENTS)} do")
    if not weights and method in (None, DEFAULT):
        return DEFAULT, _CmaThenShade(dimension, budget, rng)
    if method == "cma_es":
        return method, RestartingCma(CmaSettings(), dimension, rng)

    from rlyard.families.bbo.search.single import OneEpisode
    from rlyard.families.bbo.solving import populations

    if method and method not in AGENTS:
        start = populations.classical(method, dimension, budget)
    else:
        path = weights or shipped_weights(str(method))
        found, start = populations.learned(path, budget)
        if method not in (None, found):
            raise InputError(f"{path}: these weights are for {found}, not {method}")
        method = found
    return str(method), OneEpisode(start, dimension, budget, rng)


class _CmaThenShade:
    """One run of CMA-ES settles a smooth valley, or ends early. L-SHADE gets what it leaves."""

    def __init__(self, dimension: int, budget: int, rng: np.random.Generator) -> None:
        self.dimension, self.left, self.rng = dimension, budget, rng
        self.search: Proposer = RestartingCma(CmaSettings(), dimension, rng)

    def ask(self) -> Array:
        return self.search.ask()

    def tell(self, costs: Array) -> None:
        self.search.tell(costs)
        self.left -= len(costs)
        if isinstance(self.search, RestartingCma) and self.search.between_runs:
            _, self.search = start_method("l_shade", None, self.dimension, self.left, self.rng)
