"""DE/rand/1/bin (Storn and Price, 1997), which is also RLDE-AFL's backbone with no agent."""

from pydantic import Field

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.scoring import score_baseline
from rlyard.families.bbo.search.arena import Arena, Search
from rlyard.families.bbo.search.evolution import Evolution, EvolutionSettings
from rlyard.families.bbo.search.unsteered import Unsteered


class Settings(MethodSettings):
    population: int = Field(100, ge=6, le=10_000)
    scale: float = Field(0.5, gt=0, le=2)
    crossover_rate: float = Field(0.9, ge=0, le=1)

    def start(self, arena: Arena) -> Search:
        backbone = EvolutionSettings(
            population=self.population, archive=0, mutations=["rand_1"], crossovers=["binomial"]
        )
        return Unsteered(Evolution(backbone, arena), 2, [self.scale, 0, 0, self.crossover_rate, 0])


def evaluate(settings: Settings, job: Scoring) -> None:
    score_baseline(settings.start, job)
