"""Populations: creatures whose reflexes evolve by survival, and bees that learn to fetch honey."""

from pydantic import Field

from rlyard.contract import Family, Metric, Settings


class WorldSettings(Settings):
    side: float = Field(ge=200, le=10_000)
    plants: int = Field(ge=1, le=5000)
    rocks: int = Field(ge=0, le=1000)
    herbivores: int = Field(ge=1, le=1000)
    predators: int = Field(ge=1, le=1000)


class DataSettings(Settings):
    seed: int = Field(ge=0)
    worlds: int = Field(ge=1, le=10_000)
    ticks: int = Field(ge=1, le=100_000)
    world: WorldSettings
    bees: int = Field(ge=1, le=1000)


FAMILY = Family(
    title="Populations",
    metrics={
        "gain": Metric(
            label="A creature's net energy, or a bee's pay", better="higher", pooled=False
        )
    },
    agents={kind: f"agents.{kind}" for kind in ("evolver", "bee_q")},
    baselines={kind: f"baselines.{kind}" for kind in ("random", "forager", "dynamic_programming")},
    data=DataSettings,
    cpu_only=["evolver", "bee_q"],
)
