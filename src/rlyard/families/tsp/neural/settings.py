"""The shape of a policy network."""

from typing import Literal, Self

from pydantic import Field, model_validator

from rlyard.contract import Settings


class NetworkSettings(Settings):
    width: int = Field(64, ge=2, le=4096)
    layers: int = Field(3, ge=1, le=100)
    heads: int = Field(4, ge=1)
    hidden: int = Field(128, ge=1, le=16384)
    norm: Literal["layer", "batch", "instance"] = "layer"
    mean_context: bool = False
    distance_bias: bool = True
    local_geometry: bool = True

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError(f"width {self.width} should be a multiple of twice the heads")
        return self
