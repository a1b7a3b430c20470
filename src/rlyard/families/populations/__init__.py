"""Populations: creatures whose reflexes evolve by survival, and bees that learn to fetch honey."""

from pydantic import Field

from rlyard.contract import Family, Growth, Metric, More, Settings


class WorldSettings(Settings):
    side: float = Field(ge=200, le=10_000)
    """The width of the square world."""
    plants: int = Field(ge=1, le=5000)
    """Plants in the world."""
    rocks: int = Field(ge=0, le=1000)
    """Rocks in the world."""
    herbivores: int = Field(ge=1, le=1000)
    """The fewest herbivores that the world keeps."""
    predators: int = Field(ge=1, le=1000)
    """The fewest predators that the world keeps."""


class DataSettings(Settings):
    seed: int = Field(ge=0)
    """The seed of the split's random draws. The two splits never share a draw."""
    worlds: int = Field(ge=1, le=10_000)
    """Worlds in which each species is tried."""
    ticks: int = Field(ge=1, le=100_000)
    """Time steps of a trial in each world."""
    world: WorldSettings
    """The size of a world, and what lives in it."""
    bees: int = Field(ge=1, le=1000)
    """Bees in the hive."""


def _more(data: DataSettings, more: More) -> DataSettings | None:
    # The bees have one meadow, so a block would only repeat their flights.
    if more.task == "bees" or data.worlds > 10_000 / 16:  # the last block has 16 times as many
        return None
    changes = {"worlds": data.worlds * more.times, "seed": data.seed + more.seed}
    return data.model_copy(update=changes)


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
    growth=Growth(settings=_more),
    cpu_only=["evolver", "bee_q"],
)
