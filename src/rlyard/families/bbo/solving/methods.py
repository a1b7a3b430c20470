"""The methods that minimize offers. Torch is imported only once one of them needs it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from rlyard.contract import InputError, suggestion
from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.search.cma_es import CmaSettings, RestartingCma
from rlyard.families.bbo.search.portfolio.policy import check_weights
from rlyard.families.bbo.search.portfolio.search import start_portfolio
from rlyard.learn.weights import load_weights

DEFAULT = PORTFOLIO = "portfolio"
AGENTS = ("rlde_afl", "gleet_pso", "gleet_dms_pso")  # each steers one population
LEARNED = (PORTFOLIO, *AGENTS)
CLASSICAL = ("cma_then_shade", "cma_es", "l_shade", "shade", "de", "pso", "dms_pso")
METHODS = (*LEARNED, *CLASSICAL, "random_search")

Evaluated = tuple[Array, float]


class Proposer(Protocol):
    """One episode in [-1, 1]^D."""

    def ask(self) -> Array: ...

    def tell(self, costs: Array) -> None: ...


class Method(NamedTuple):
    name: str
    start: Callable[..., Proposer]  # (dimension, budget, rng, *, start, resolution)


def shipped_weights(agent: str) -> Path:
    return Path(__file__).with_name(f"{agent}.safetensors")


def chosen_method(name: Any, weights: Path | None, budget: int) -> Method:
    """With no method named, a weights file says which agent it is for."""
    if name is not None and not (isinstance(name, str) and name in METHODS):
        raise InputError(f"method {name!r} is unknown; {suggestion(str(name).lower(), METHODS)}")
    if weights is None:
        name = name or DEFAULT
        if name not in LEARNED:
            return Method(name, partial(_start_classical, name))
    elif name not in (None, *LEARNED):
        raise InputError(f"method {name} takes no weights; {', '.join(LEARNED)} do")
    path = weights or shipped_weights(name)
    method = _learned(path, budget)
    if name not in (None, method.name):
        raise InputError(f"{path}: these weights are for {method.name}, not {name}")
    return method


def _learned(path: Path, budget: int) -> Method:
    weights, description = load_weights(path, "bbo")
    settings = description.get("settings")
    if isinstance(settings, dict) and settings.get("kind") == PORTFOLIO:
        try:
            check_weights(weights)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return Method(PORTFOLIO, partial(start_portfolio, weights=weights))

    from rlyard.families.bbo.solving import populations

    name, search = populations.learned(path, budget)
    return Method(name, partial(populations.start_population, search))


def _start_classical(
    name: str,
    dimension: int,
    budget: int,
    rng: np.random.Generator,
    *,
    start: Evaluated | None = None,
    resolution: Array | None = None,
) -> Proposer:
    if name == "cma_then_shade":
        return _CmaThenShade(dimension, budget, rng, start)
    if name == "cma_es":
        return _CmaFrom(start, dimension, rng)

    from rlyard.families.bbo.solving import populations

    search = populations.classical(name, dimension, budget)
    return populations.start_population(search, dimension, budget, rng, start=start)


class _CmaFrom(RestartingCma):
    """The first run begins at `start`, if there is one."""

    def __init__(self, start: Evaluated | None, dimension: int, rng: np.random.Generator) -> None:
        super().__init__(CmaSettings(), dimension, rng)
        self.start = start

    def _new_strategy(self) -> Any:
        strategy = super()._new_strategy()
        if self.start is not None:
            strategy.mean[: self.dimension], self.start = self.start[0], None
        return strategy


class _CmaThenShade:
    """One run of CMA-ES settles a smooth valley, or ends early. L-SHADE gets what it leaves."""

    def __init__(
        self, dimension: int, budget: int, rng: np.random.Generator, start: Evaluated | None
    ) -> None:
        self.dimension, self.left, self.rng = dimension, budget, rng
        self.search: Proposer = _CmaFrom(start, dimension, rng)

    def ask(self) -> Array:
        return self.search.ask()

    def tell(self, costs: Array) -> None:
        self.search.tell(costs)
        self.left -= len(costs)
        if isinstance(self.search, RestartingCma) and self.search.between_runs:
            self.search = _start_classical("l_shade", self.dimension, self.left, self.rng)
