"""The size of the game and its simulated teachers, as params.yaml gives them."""

import math
from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, StringConstraints, model_validator

from rlyard.contract import Settings

COLOURS = ("red", "green", "blue", "yellow", "purple", "orange", "cyan", "brown")
MOST_PEGS, MOST_BAGS = 8, 1000

TeacherName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$", max_length=60)]


class Size(Settings):
    colours: int = Field(4, ge=2, le=len(COLOURS))
    """How many colours a peg may have."""
    pegs: int = Field(3, ge=1, le=MOST_PEGS)
    """Pegs in a bag."""

    @model_validator(mode="after")
    def _has_few_bags(self) -> Self:
        if (bags := math.comb(self.colours + self.pegs - 1, self.pegs)) > MOST_BAGS:
            raise ValueError(f"these sizes give {bags:,} bags, and the limit is {MOST_BAGS:,}")
        return self


class DataSettings(Size):
    seed: int = Field(ge=0)
    """The seed of the split's random draws. The two splits never share a draw."""
    rounds: int = Field(ge=1, le=10_000)
    """In each round, every bag is the secret once."""
    teachers: dict[TeacherName, NonNegativeFloat] = Field(min_length=1)
    """The noise in each teacher's ratings, by the teacher's name."""
