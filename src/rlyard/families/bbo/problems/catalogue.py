"""The list of a split's problems. An instance is rebuilt from its numbers, so the list is small."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from rlyard.families.bbo.settings import UNSEEN, OwnFunction

FILE = "problems.json"


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class OwnSource(_Record):
    """A user's function. Errors are measured from `reference`."""

    settings: OwnFunction
    file: str
    reference: float  # its optimum, or else the best value that a search saw; over its scale


class Function(_Record):
    """One function in one dimension, with the ids of its instances."""

    task: str
    suite: Literal["bbob", "cec", "own"]
    number: int = 0
    dimension: int
    budget: int
    instances: list[int]
    validation_instances: list[int] = []
    held_out: bool = False
    own: OwnSource | None = None

    @property
    def name(self) -> str:
        """Unique among the functions of a test split."""
        return self.task.replace("bbob", f"f{self.number}") if self.suite == "bbob" else self.task

    @property
    def knows_optimum(self) -> bool:
        return self.own is None or self.own.settings.optimum is not None

    @property
    def tasks(self) -> list[str]:
        """A held-out function also counts towards the task of unseen functions."""
        return [self.task, self.task.replace("bbob", UNSEEN)] if self.held_out else [self.task]


class Catalogue(_Record):
    functions: list[Function]


def save_functions(folder: Path, functions: Iterable[Function]) -> None:
    text = Catalogue(functions=list(functions)).model_dump_json(exclude_defaults=True)
    (folder / FILE).write_text(text + "\n", encoding="utf-8")


def load_functions(folder: Path) -> list[Function]:
    return Catalogue.model_validate_json((folder / FILE).read_bytes()).functions
