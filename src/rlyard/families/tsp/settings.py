"""The blocks tsp.data.* and tsp.evaluation of params.yaml."""

from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from pydantic import AfterValidator, Field, field_validator

from rlyard.contract import Settings

Decoding: TypeAlias = Literal["greedy", "sampling", "all_starts", "x8"]
Variant: TypeAlias = Literal[Decoding, "local_search"]
Distribution: TypeAlias = Literal["uniform", "clustered"]
LARGEST_STUDY_INSTANCE = 5000  # networks and farthest insertion keep n-by-n tables
Size: TypeAlias = Annotated[int, Field(ge=4, le=LARGEST_STUDY_INSTANCE)]


def _distinct(items: list[object]) -> list[object]:
    if len(set(items)) < len(items):
        raise ValueError("lists an entry twice")
    return items


Distinct = AfterValidator(_distinct)


class InstanceSet(Settings):
    cities: Size
    """Cities in each instance."""
    count: int = Field(ge=1, le=1_000_000)
    """Instances of this size, for each distribution."""


def _distinct_sizes(sets: list[InstanceSet]) -> list[InstanceSet]:
    if len({entry.cities for entry in sets}) < len(sets):
        raise ValueError("lists a number of cities twice")
    return sets


class DataSettings(Settings):
    seed: int = Field(0, ge=0)
    """The seed of the instances. The two splits never share one."""
    distributions: Annotated[list[Distribution], Field(min_length=1), Distinct]
    """How the cities are placed. Each is drawn at every size."""
    sets: Annotated[list[InstanceSet], Field(min_length=1), AfterValidator(_distinct_sizes)]
    """The sizes, and how many instances of each."""
    proof_work: float = Field(60, ge=0)
    """CP-SAT's limit for proving one optimum, in its deterministic seconds."""


class EvaluationSettings(Settings):
    rollouts: int = Field(100, ge=1, le=100_000)
    """A packaged policy's sampled tours, or its most starts; fewer above 200 cities."""
    kicks_per_city: float = Field(0.5, ge=0)
    """The effort of the local search that follows a packaged policy's greedy tour."""
    largest_instance: Size = 1000
    """Files in test_folders with more cities are left out, and the report says so."""
    decodings: dict[str, Annotated[list[Variant], Field(min_length=1), Distinct]] = Field({})
    """By kind of agent, the ways to get tours from a packaged policy; greedy if none is given."""

    @field_validator("decodings")
    @classmethod
    def _keys_are_kinds(cls, decodings: dict[str, list[Variant]]) -> dict[str, list[Variant]]:
        folders = Path(__file__).with_name("agents"), Path("agents/tsp")  # packaged, and a study's
        kinds = {file.stem for folder in folders for file in folder.glob("*.py")} - {"__init__"}
        for kind in decodings.keys() - kinds:
            raise ValueError(f"{kind} is no kind of agent; choose from {', '.join(sorted(kinds))}")
        return decodings
