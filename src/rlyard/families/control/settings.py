"""The tasks, as params.yaml gives them."""

from typing import Annotated, Any

from pydantic import Field, StringConstraints

from rlyard.contract import Settings

TaskName = Annotated[str, StringConstraints(pattern=r"^\w[\w./:-]*$", max_length=80)]


class Rules(Settings):
    id: str | None = None  # Gymnasium's; the task's own name if there is none
    options: dict[str, Any] = Field(default_factory=dict)
    max_steps: int | None = Field(None, ge=1, le=1_000_000)
    frames: int = Field(1, ge=1, le=16)  # the agent sees this many of the latest observations
    test_epsilon: float = Field(0, ge=0, le=1)


class DataSettings(Settings):
    seed: int = Field(ge=0)
    episodes: int = Field(ge=1, le=100_000)
    own_file: str
    tasks: dict[TaskName, Rules] = Field(min_length=1)
