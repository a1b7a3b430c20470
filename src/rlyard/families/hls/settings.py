"""The blocks hls.data and hls.evaluation of params.yaml."""

from typing import Literal, Self

from pydantic import Field, model_validator

from rlyard.contract import Settings

LARGEST_SMALL_GRAPH = 400  # force-directed scheduling and `move` take cubic time


class GraphSet(Settings):
    generator: Literal["layered", "kernel", "scarce", "scarce_varied"]
    count: int = Field(ge=1)
    operations: tuple[int, int]

    @model_validator(mode="after")
    def _sizes_are_a_range(self) -> Self:
        if not 4 <= self.operations[0] <= self.operations[1] <= 10_000:
            raise ValueError("operations should be [least, most], from 4 to 10000")
        return self


class DataSettings(Settings):
    seed: int = Field(0, ge=0)
    sets: list[GraphSet] = Field(min_length=1)
    passes: int = Field(100, ge=1)
    proof_work: float = Field(0.1, ge=0)


class EvaluationSettings(Settings):
    passes: int = Field(50, ge=1)
