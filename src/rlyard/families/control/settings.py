"""The tasks, as params.yaml gives them."""

from typing import Annotated, Any

from pydantic import Field, StringConstraints

from rlyard.contract import Settings

TaskName = Annotated[str, StringConstraints(pattern=r"^\w[\w./:-]*$", max_length=80)]


class Rules(Settings):
    id: str | None = None
    """Gymnasium's id of the environment; the task's own name if there is none."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Arguments for the environment."""
    max_steps: int | None = Field(None, ge=1, le=1_000_000)
    """The most steps in an episode, in place of the registered limit."""
    frames: int = Field(1, ge=1, le=16)
    """The agent sees this many of the latest observations."""
    test_epsilon: float = Field(0, ge=0, le=1)
    """The chance of a random action in validation and in scoring."""


class DataSettings(Settings):
    seed: int = Field(ge=0)
    """The seed of the split's episodes."""
    episodes: int = Field(ge=1, le=100_000)
    """Episodes of each task in a validation, or in a test that cannot be exact."""
    own_file: str
    """A Python file that registers your own environments."""
    tasks: dict[TaskName, Rules] = Field(min_length=1)
    """The tasks, by name."""
