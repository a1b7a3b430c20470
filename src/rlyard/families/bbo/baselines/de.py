"""RLDE-AFL's backbone with no agent. By default that is DE/rand/1/bin (Storn and Price, 1997)."""

from functools import partial
from typing import Literal

from pydantic import Field, ValidationInfo, field_validator

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.running import BatchedSolver
from rlyard.families.bbo.search.episodes import BatchedSearch, EpisodeBatch
from rlyard.families.bbo.search.evolution import Evolution, EvolutionSettings
from rlyard.families.bbo.search.operators import CROSSOVERS, MUTATIONS
from rlyard.families.bbo.search.unsteered import Unsteered
from rlyard.families.bbo.solvers import Solver


class Settings(MethodSettings):
    population: int = Field(100, ge=6, le=10_000)
    """Individuals in the population."""
    scale: float = Field(0.5, gt=0, le=2)
    """F, the weight of the difference between two individuals."""
    crossover_rate: float = Field(0.9, ge=0, le=1)
    """Cr, the chance that a variable comes from the mutant."""
    mutation: str = "rand_1"
    """One of RLDE-AFL's mutations."""
    crossover: str = "binomial"
    """One of RLDE-AFL's crossovers."""
    elite_share: float = Field(0.1, gt=0, le=1)
    """The best share of the population, for the operators that draw from it."""
    archive: float = Field(0.0, ge=0, le=10)
    """The size of the archive of replaced parents, in populations."""
    boundary: Literal["midpoint", "redraw"] = "midpoint"
    """A variable that leaves the box goes halfway from its parent to the bound, or anywhere."""

    @field_validator("mutation", "crossover")
    @classmethod
    def _is_known(cls, name: str, info: ValidationInfo) -> str:
        known = MUTATIONS if info.field_name == "mutation" else CROSSOVERS
        if name not in known:
            raise ValueError(f"{name} is unknown; choose from {', '.join(known)}")
        return name


def start(settings: Settings, batch: EpisodeBatch) -> BatchedSearch:
    backbone = EvolutionSettings(
        population=settings.population,
        archive=settings.archive,
        boundary=settings.boundary,
        mutations=[settings.mutation],
        crossovers=[settings.crossover],
    )
    scale, share = settings.scale, settings.elite_share
    parameters = [scale, share, scale, settings.crossover_rate, share]
    return Unsteered(Evolution(backbone, batch), 2, parameters)


def solver(settings: Settings, job: Scoring) -> Solver:
    return BatchedSolver(partial(start, settings))
