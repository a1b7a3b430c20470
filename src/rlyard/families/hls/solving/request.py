"""Reads and checks what the user asks for. It loads no compiler, so that a refusal is quick."""

import math
import numbers
import operator
import os
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from rlyard.contract import InputError
from rlyard.families.hls.files.library import as_library, read_library
from rlyard.families.hls.files.notes import Note
from rlyard.families.hls.files.reading import read_source
from rlyard.families.hls.files.source import Source, from_python
from rlyard.families.hls.problem.design import (
    Design,
    Goal,
    with_deadline,
    with_factor,
    with_units,
)
from rlyard.families.hls.problem.library import Library, normal, two_classes


class Request(NamedTuple):
    design: Design
    goal: Goal | None  # only a loop can do without
    notes: list[Note]
    loop: bool
    ii: int | None


def load_request(
    graph: Any,
    *,
    library: Any,
    factor: Any,
    deadline: Any,
    units: Any,
    attribute: Any,
    loop: bool,
    ii: Any,
) -> Request:
    if ii is not None:
        loop, ii = True, whole(ii, "ii", least=1)
    goals = sum(goal is not None for goal in (factor, deadline, units))
    if goals > 1 or not (goals or loop):
        raise InputError("give just one of a latency factor, a deadline and units")
    if not isinstance(attribute, str | None):
        raise InputError(f"attribute should be a name, such as 'opcode'; got {attribute!r:.60}")
    classes = _library(library)
    read, notes = read_source(_source(graph, attribute, loop), classes, attribute, loop)
    design = Design(read, classes)
    goal: Goal | None = None
    if factor is not None:
        goal = with_factor(design, _fraction(factor))
    elif deadline is not None:
        goal = with_deadline(design, whole(deadline, "deadline"))
    elif units is not None:
        if not isinstance(units, Mapping):
            raise InputError(f"units should be like {{'mul': 2, 'alu': 1}}; got {units!r:.60}")
        counts = {str(name): whole(count, f"units: {name}") for name, count in units.items()}
        goal = with_units(design, counts, loop)
        notes += [
            Note(f"the class {name} has a delay of 0 and holds no unit, so its count has no effect")
            for name in design.classes
            if not classes.classes[name].delay and normal(name) in map(normal, counts)
        ]
    return Request(design, goal, notes, bool(loop), ii)


def _source(graph: Any, attribute: str | None, loop: bool) -> Source:
    if isinstance(graph, str | os.PathLike):
        from rlyard.families.hls.files.dot import parse_dot

        return parse_dot(Path(graph), attribute, bool(loop))
    return from_python(graph)


def _library(library: Any) -> Library:
    if library is None:
        return two_classes()
    return (
        read_library(Path(library))
        if isinstance(library, str | os.PathLike)
        else as_library(library, "library")
    )


def _fraction(factor: Any) -> Fraction:
    """Through its text, so that 1.4 is seven fifths."""
    try:
        if isinstance(factor, Fraction) or "/" in str(factor) or 1e-9 < abs(float(factor)) < 1e9:
            return Fraction(str(factor))
    except (TypeError, ValueError, ZeroDivisionError):
        pass
    raise InputError(f"the latency factor should be a number from 1, such as 1.5; got {factor!r}")


def whole(value: Any, name: str, least: int = 0) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, numbers.Real)
        or value < least
        or value % 1 != 0
    ):
        raise InputError(f"{name} should be a whole number, {least} or more; got {value!r}")
    return operator.index(math.floor(value))
