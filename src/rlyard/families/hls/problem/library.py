"""The classes of functional units, and which operations each one runs."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import Field, field_validator

from rlyard.contract import Settings

LONGEST_DELAY = 1000
MOST_CLASSES = 64


class UnitClass(Settings):
    labels: list[str] | None = None
    """The labels of the operations that it runs; its own name, if none are given."""
    others: bool = False
    """Whether it takes every label that no class lists."""
    delay: int = Field(1, ge=1, le=LONGEST_DELAY)
    """Cycles until an operation's result is ready."""
    area: float = Field(1, ge=1e-6, le=1e9)
    """What one unit costs."""
    pipelined: bool = False
    """Whether a unit can start an operation in every cycle."""

    @field_validator("labels", mode="before")
    @classmethod
    def _labels_need_no_brackets(cls, labels: Any) -> Any:
        if isinstance(labels, str):
            return [label for label in labels.split(",") if label.strip()] or None
        return labels

    @property
    def busy(self) -> int:
        """The cycles for which an operation holds its unit."""
        return 1 if self.pipelined else self.delay


class Library(NamedTuple):
    classes: Mapping[str, UnitClass]

    def by_label(self) -> dict[str, str]:
        return {
            normal(label): name
            for name, unit in self.classes.items()
            for label in ([name] if unit.labels is None else unit.labels)
        }

    @property
    def catch_all(self) -> str | None:
        return next((name for name, unit in self.classes.items() if unit.others), None)


def normal(label: str) -> str:
    return label.strip().casefold()


def two_classes(multiplier_delay: int = 2) -> Library:
    multiplier = UnitClass(labels=["mul", "div"], delay=multiplier_delay)
    return Library({"mul": multiplier, "alu": UnitClass(others=True)})
