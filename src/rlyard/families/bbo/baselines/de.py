"""DE/rand/1/bin (Storn and Price, 1997), which is also RLDE-AFL's backbone with no agent."""

from functools import partial

from pydantic import Field

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.running import BatchedSolver
from rlyard.families.bbo.search.episodes import BatchedSearch, EpisodeBatch
from rlyard.families.bbo.search.evolution import Evolution, EvolutionSettings
from rlyard.families.bbo.search.unsteered import Unsteered
from rlyard.families.bbo.solvers import Solver


class Settings(MethodSettings):
    population: int = Field(100, ge=6, le=10_000)
    """Individuals."""
    scale: float = Field(0.5, gt=0, le=2)
    """F, the weight of the difference between two individuals."""
    crossover_rate: float = Field(0.9, ge=0, le=1)
    """Cr, the chance that a variable comes from the mutant."""


def start(settings: Settings, batch: EpisodeBatch) -> BatchedSearch:
    backbone = EvolutionSettings(
        population=settings.population, archive=0, mutations=["rand_1"], crossovers=["binomial"]
    )
    parameters = [settings.scale, 0, 0, settings.crossover_rate, 0]
    return Unsteered(Evolution(backbone, batch), 2, parameters)


def solver(settings: Settings, job: Scoring) -> Solver:
    return BatchedSolver(partial(start, settings))
