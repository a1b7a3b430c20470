"""The blocks hls.data and hls.evaluation of params.yaml."""

from typing import Literal, Self

from pydantic import Field, model_validator

from rlyard.contract import Settings

LARGEST_SMALL_GRAPH = 400  # force-directed scheduling and `move` take cubic time


class GraphSet(Settings):
    generator: Literal["layered", "kernel", "scarce", "scarce_varied"]
    """The kind of graph and goal. In the test split, each is a task."""
    count: int = Field(ge=1)
    """Graphs in this set."""
    operations: tuple[int, int]
    """The least and the most operations in a graph."""

    @model_validator(mode="after")
    def _sizes_are_a_range(self) -> Self:
        if not 4 <= self.operations[0] <= self.operations[1] <= 10_000:
            raise ValueError("operations should be [least, most], from 4 to 10000")
        return self


class DataSettings(Settings):
    seed: int = Field(0, ge=0)
    """The seed of the graphs. The two splits never share one."""
    sets: list[GraphSet] = Field(min_length=1)
    """The sets of graphs to generate."""
    passes: int = Field(100, ge=1)
    """Passes of the search for a graph's reference schedule."""
    proof_work: float = Field(0.1, ge=0)
    """CP-SAT's limit for proving one reference optimal, in its deterministic seconds."""


class EvaluationSettings(Settings):
    passes: int = Field(50, ge=1)
    """Passes of priority/sampled on each allocation of units."""
