"""rlyard.schedule."""

import math
import numbers
import operator
import os
import time
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from rlyard.contract import InputError
from rlyard.families.hls.files.library import as_library, read_library
from rlyard.families.hls.problem.cases import judge, objective
from rlyard.families.hls.problem.design import (
    Design,
    Problem,
    Timed,
    with_deadline,
    with_factor,
    with_units,
)
from rlyard.families.hls.problem.graph import Graph, build_graph
from rlyard.families.hls.problem.library import Library, two_classes
from rlyard.families.hls.solving.methods import chosen_method, run_method

FilePath = str | os.PathLike[str]
GraphData = tuple[Mapping[Any, str], Iterable[tuple[Any, Any]]]


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """A checked schedule. `lower_bound` is on the area, or with no deadline on the latency."""

    start: dict[Hashable, int]  # each operation's first cycle, from 0
    units: dict[str, int]  # the most of each class that are in use at once
    area: float  # the units, weighted
    latency: int
    deadline: int | None
    lower_bound: float
    optimal: bool  # proven so
    method: str
    seconds: float


def schedule(
    graph: FilePath | GraphData,
    *,
    latency_factor: float | str | Fraction | None = None,
    deadline: int | None = None,
    units: Mapping[str, int] | None = None,
    library: FilePath | Mapping[str, Mapping[str, Any]] | None = None,
    method: str | None = None,
    weights: FilePath | None = None,
    seconds: float | None = None,
    seed: int = 0,
) -> Schedule:
    """Gives each operation of a data-flow graph a start cycle.

    graph           a DOT file, or a pair ({id: label}, [(id, id), ...])
    latency_factor  use few units, and end within this multiple of the critical path; or
    deadline        likewise, within this many cycles; or
    units           end soon, on this many units of each class
    library         a YAML file, or its contents, in place of the classes mul and alu
    seconds         search this long, or until the bound is met; without it, results repeat

    docs/schedule.md lists the methods. Bad input raises a ValueError.
    """
    problem = load_problem(graph, library, latency_factor, deadline, units)
    return schedule_problem(
        problem, method, None if weights is None else Path(weights), seconds, seed
    )


def load_problem(
    graph: FilePath | GraphData, library: Any, factor: Any, deadline: Any, units: Any
) -> Problem:
    if sum(goal is not None for goal in (factor, deadline, units)) != 1:
        raise InputError("give just one of a latency factor, a deadline and units")
    design = Design(_graph(graph), _library(library))
    if factor is not None:
        return with_factor(design, _fraction(factor))
    if deadline is not None:
        return with_deadline(design, _whole(deadline, "deadline"))
    if not isinstance(units, Mapping):
        raise InputError(f"units should be like {{'mul': 2, 'alu': 1}}; got {units!r:.60}")
    return with_units(design, {str(k): _whole(count, f"units: {k}") for k, count in units.items()})


def schedule_problem(
    problem: Problem, method: str | None, weights: Path | None, seconds: float | None, seed: int
) -> Schedule:
    if seconds is not None and not (isinstance(seconds, numbers.Real) and 0 < seconds < math.inf):
        raise InputError(f"seconds should be a number above 0; got {seconds!r}")
    method, seed, started = (
        chosen_method(method, weights, seconds),
        _whole(seed, "seed"),
        time.monotonic(),
    )
    starts, bound = run_method(problem, method, weights, seconds, seed)
    verdict, ids = judge(problem, starts), problem.design.graph.ids
    return Schedule(
        start={ids[i]: int(starts[i]) for i in starts.argsort(kind="stable")},
        units=verdict.units,
        area=_plain(verdict.area),
        latency=verdict.latency,
        deadline=problem.deadline if isinstance(problem, Timed) else None,
        lower_bound=_plain(bound),
        optimal=math.isclose(objective(problem, verdict), bound, rel_tol=1e-12),
        method=method,
        seconds=time.monotonic() - started,
    )


def _graph(graph: FilePath | GraphData) -> Graph:
    if isinstance(graph, str | os.PathLike):
        from rlyard.families.hls.files.dot import read_dot

        return read_dot(Path(graph))
    try:
        labels, edges = graph
        texts = {key: str(label) for key, label in labels.items()}
        pairs = [(source, target) for source, target in edges]
        return build_graph("graph", texts, pairs)
    except InputError:
        raise
    except (TypeError, ValueError, AttributeError):
        raise InputError(
            "graph should be a DOT file, or a pair ({id: label}, [(id, id), ...])"
        ) from None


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


def _whole(value: Any, name: str) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, numbers.Real)
        or value < 0
        or value % 1 != 0
    ):
        raise InputError(f"{name} should be a whole number, 0 or more; got {value!r}")
    return operator.index(math.floor(value))


def _plain(value: float) -> float:
    return int(value) if float(value).is_integer() else float(value)
