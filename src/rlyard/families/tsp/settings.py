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
    count: int = Field(ge=1, le=1_000_000)


def _distinct_sizes(sets: list[InstanceSet]) -> list[InstanceSet]:
    if len({entry.cities for entry in sets}) < len(sets):
        raise ValueError("lists a number of cities twice")
    return sets


class DataSettings(Settings):
    seed: int = Field(0, ge=0)
    distributions: Annotated[list[Distribution], Field(min_length=1), Distinct]
    sets: Annotated[list[InstanceSet], Field(min_length=1), AfterValidator(_distinct_sizes)]
    proof_work: float = Field(60, ge=0)


class EvaluationSettings(Settings):
    rollouts: int = Field(100, ge=1, le=100_000)
    kicks_per_city: float = Field(0.5, ge=0)
    largest_instance: Size = 1000
    decodings: dict[str, Annotated[list[Variant], Field(min_length=1), Distinct]] = Field({})

    @field_validator("decodings")
    @classmethod
    def _keys_are_kinds(cls, decodings: dict[str, list[Variant]]) -> dict[str, list[Variant]]:
        from rlyard.families.tsp import FAMILY  # which is built from this module

        kinds = {*FAMILY.agents, *(file.stem for file in Path("agents/tsp").glob("*.py"))}
        for kind in decodings.keys() - kinds:
            raise ValueError(f"{kind} is no kind of agent; choose from {', '.join(sorted(kinds))}")
        return decodings
