"""The classes of functional units, and which operations each one runs."""

import fnmatch
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from pydantic import Field, ValidationInfo, field_validator

from rlyard.contract import InputError, Settings
from rlyard.families.hls.problem.spellings import spellings

LONGEST_DELAY = 1000
MOST_CLASSES = 64
SMALLEST_AREA = 1e-6


class UnitClass(Settings):
    labels: list[str] | None = None
    """The labels of the operations that it runs, or patterns; its own name, if none are given."""
    others: bool = False
    """Whether it takes every label that no class lists."""
    delay: int = Field(1, ge=0, le=LONGEST_DELAY)
    """Cycles until an operation's result is ready. With 0, it needs no unit."""
    area: float = Field(1, ge=0, le=1e9)
    """What one unit costs."""
    pipelined: bool = False
    """Whether a unit can start an operation in every cycle."""
    ii: int | None = Field(None, ge=1, le=LONGEST_DELAY)
    """A unit can start an operation once in this many cycles."""

    @field_validator("labels", mode="before")
    @classmethod
    def _labels_need_no_brackets(cls, labels: Any) -> Any:
        if isinstance(labels, str):
            return [label for label in labels.split(",") if label.strip()] or None
        return labels

    @field_validator("area")
    @classmethod
    def _area_survives_rounding(cls, area: float) -> float:
        if 0 < area < SMALLEST_AREA:
            raise ValueError(f"should be 0, or at least {SMALLEST_AREA:f}")
        return area

    @field_validator("ii", mode="before")
    @classmethod
    def _ii_is_no_boolean(cls, ii: Any) -> Any:
        if isinstance(ii, bool):
            raise ValueError("should be a number")
        return ii

    @field_validator("ii")
    @classmethod
    def _ii_agrees_with_the_rest(cls, ii: int | None, info: ValidationInfo) -> int | None:
        if ii is not None and info.data.get("delay") == 0:
            raise ValueError("cannot go with `delay: 0`, which holds no unit")
        if ii not in (None, 1) and info.data.get("pipelined"):
            raise ValueError("contradicts `pipelined: true`, which means `ii: 1`")
        return ii

    @property
    def busy(self) -> int:
        """The cycles for which an operation holds its unit."""
        return self.ii or (min(1, self.delay) if self.pipelined else self.delay)


class Entry(NamedTuple):
    """A label or a pattern, and the class that lists it."""

    label: str
    owner: str


@dataclass(frozen=True)
class Library:
    classes: Mapping[str, UnitClass]

    @cached_property
    def by_label(self) -> dict[str, str]:
        return {
            normal(label): name
            for name, unit in self.classes.items()
            for label in ([name] if unit.labels is None else unit.labels)
        }

    @cached_property
    def catch_all(self) -> str | None:
        return next((name for name, unit in self.classes.items() if unit.others), None)

    def class_of(self, label: str) -> str | None:
        entry = self.entry_for(label)
        return entry.owner if entry else self.catch_all

    def entry_for(self, label: str) -> Entry | None:
        """The label itself, then a pattern; and then the same for its other spellings."""
        label = normal(label)
        if entry := self._first_of([label], [label]):
            return entry
        names = spellings(label)
        # Spelling add as iadd is no reason for i* to take it.
        plain = [n for n in names if n in label or n[0] not in "isu" or n[1:] not in names]
        return self._first_of(names, plain)

    def names(self, text: str) -> bool:
        """Whether it lists this whole text. Only a pattern with a space is tried, since *mul*
        would also find the name of an operand."""
        text = normal(text)
        return text in self.by_label or any(
            " " in entry.label and pattern.match(text) for entry, pattern in self._patterns
        )

    def _first_of(self, labels: Sequence[str], for_patterns: Sequence[str]) -> Entry | None:
        for label in labels:
            if label in self.by_label:
                return Entry(label, self.by_label[label])
        for label in for_patterns:
            if found := [entry for entry, pattern in self._patterns if pattern.match(label)]:
                return _narrowest(found, label)
        return None

    @cached_property
    def _patterns(self) -> list[tuple[Entry, re.Pattern[str]]]:
        return [
            (Entry(label, name), re.compile(fnmatch.translate(label)))
            for label, name in self.by_label.items()
            if is_pattern(label)
        ]


def normal(label: str) -> str:
    return label.strip().casefold()


def is_pattern(label: str) -> bool:
    """Without a letter or a digit it is an operator, such as * or **."""
    return bool(re.search(r"[*?]|\[.+\]", label) and re.search(r"\w", label))


def _narrowest(entries: list[Entry], label: str) -> Entry:
    def letters(entry: Entry) -> int:
        return len(re.sub(r"\[.+?\]", "?", entry.label).replace("*", ""))

    best = max(entries, key=letters)
    for rival in entries:
        if rival.owner != best.owner and letters(rival) == letters(best):
            raise InputError(
                f"library: {label[:60]!r} fits both {best.label!r} of {best.owner} and"
                f" {rival.label!r} of {rival.owner}; list it in one of them"
            )
    return best


def two_classes(multiplier_delay: int = 2) -> Library:
    multiplier = UnitClass(labels=["mul", "div"], delay=multiplier_delay)
    return Library({"mul": multiplier, "alu": UnitClass(others=True)})
