"""A graph bound to a library, as the arrays that the schedulers work on; and a goal for it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlyard.contract import InputError
from rlyard.families.hls.problem.graph import Floats, Graph, Ints
from rlyard.families.hls.problem.library import Library, normal

MOST_CLASS_CYCLES = 20_000_000  # classes times the sum of all delays: the size of a table of loads


class Flow(NamedTuple):
    """A design in one direction of time. Operation i feeds targets[first[i] : first[i + 1]]."""

    kind: Ints  # each operation's class
    delay: Ints
    busy: Ints
    first: Ints
    targets: Ints
    inputs: Ints  # how many each waits for
    order: Ints  # one in which every edge points forwards


class Design:
    """Only the classes that the graph uses are numbered."""

    def __init__(self, graph: Graph, library: Library) -> None:
        self.graph, self.library = graph, library
        by_label, catch_all = library.by_label(), library.catch_all
        names = [by_label.get(normal(label), catch_all) for label in graph.labels]
        if None in names:
            stray = names.index(None)
            raise InputError(
                f"{graph.name}: operation {graph.ids[stray]} has the label {graph.labels[stray]!r},"
                " which no class of the library lists; add it, or give a class `others: true`"
            )
        used = set(names)
        self.classes = [name for name in library.classes if name in used]
        units = [library.classes[name] for name in self.classes]
        numbers: dict[str | None, int] = {name: k for k, name in enumerate(self.classes)}
        self.kind = np.array([numbers[name] for name in names], dtype=np.int64)
        self.delay = np.array([unit.delay for unit in units], dtype=np.int64)[self.kind]
        self.busy = np.array([unit.busy for unit in units], dtype=np.int64)[self.kind]
        self.areas: Floats = np.array([unit.area for unit in units], dtype=np.float64)
        self.serial_latency = int(self.delay.sum())
        if self.serial_latency * len(units) > MOST_CLASS_CYCLES:
            raise InputError(
                f"{graph.name}: its delays add up to {self.serial_latency:,} cycles; with"
                f" {len(units)} classes the limit is {MOST_CLASS_CYCLES // len(units):,}"
            )
        order = np.arange(len(graph))
        self.forward = self._flow(graph.edges, order)
        self.backward = self._flow(graph.edges[:, ::-1], order[::-1].copy())

    def __len__(self) -> int:
        return len(self.kind)

    @cached_property
    def earliest(self) -> Ints:
        starts, delays = [0] * len(self), self.delay.tolist()
        for source, target in self.graph.edges.tolist():  # sorted by target
            starts[target] = max(starts[target], starts[source] + delays[source])
        return np.array(starts, dtype=np.int64)

    @cached_property
    def tails(self) -> Ints:
        """The longest path from each operation, with its own delay."""
        tails, delays = self.delay.tolist(), self.delay.tolist()
        for source, target in self.graph.edges[::-1].tolist():
            tails[source] = max(tails[source], tails[target] + delays[source])
        return np.array(tails, dtype=np.int64)

    @property
    def critical_path(self) -> int:
        return int(self.tails.max())

    def latency(self, starts: Ints) -> int:
        return int((starts + self.delay).max())

    def loads(self, starts: Ints) -> Ints:
        """[classes, cycles]: the units in use."""
        changes = np.zeros((len(self.classes), self.latency(starts) + 1), dtype=np.int64)
        np.add.at(changes, (self.kind, starts), 1)
        np.add.at(changes, (self.kind, starts + self.busy), -1)
        return changes.cumsum(1)[:, :-1]

    def units(self, starts: Ints) -> Ints:
        return self.loads(starts).max(1)

    def area(self, units: Ints) -> float:
        return round(float(self.areas @ units), 9)

    def _flow(self, edges: Ints, order: Ints) -> Flow:
        sources, targets = edges[np.argsort(edges[:, 0], kind="stable")].T
        first = np.searchsorted(sources, np.arange(len(order) + 1))
        inputs = np.bincount(targets, minlength=len(order))
        return Flow(self.kind, self.delay, self.busy, first, targets.copy(), inputs, order)


@dataclass(frozen=True, eq=False)
class Timed:
    """The least area that meets a deadline."""

    design: Design
    deadline: int

    @property
    def horizon(self) -> int:
        """One unit of each class meets any later deadline, so no search need look further."""
        return min(self.deadline, self.design.serial_latency)

    @property
    def latest(self) -> Ints:
        return self.horizon - self.design.tails

    def cost(self, starts: Ints) -> float:
        return self.design.area(self.design.units(starts))


@dataclass(frozen=True, eq=False)
class Limited:
    """The least latency on the given units."""

    design: Design
    units: Ints

    def cost(self, starts: Ints) -> float:
        return self.design.latency(starts)


Problem = Timed | Limited


def with_deadline(design: Design, deadline: int) -> Timed:
    if deadline < design.critical_path:
        raise InputError(
            f"{design.graph.name}: no schedule meets a deadline of {deadline}, because the critical"
            f" path takes {design.critical_path} cycles"
        )
    return Timed(design, deadline)


def with_factor(design: Design, factor: Fraction) -> Timed:
    """A fraction, because in floating point 1.4 times 45 falls short of 63."""
    return with_deadline(design, math.floor(factor * design.critical_path))


def with_units(design: Design, units: Mapping[str, int]) -> Limited:
    names = {normal(name): name for name in design.library.classes}
    counts: dict[str, int] = {}
    for name, count in units.items():
        if normal(name) not in names:
            raise InputError(
                f"units: the library has no class {name}; it has {', '.join(names.values())}"
            )
        if names[normal(name)] in counts:
            raise InputError(f"units: {name} is given twice")
        counts[names[normal(name)]] = count
    for name, needed in zip(design.classes, np.bincount(design.kind), strict=True):
        if not counts.get(name):
            raise InputError(
                f"{design.graph.name}: the class {name} has no units, but {needed} of the"
                " operations need one"
            )
    return Limited(design, np.array([min(counts[name], len(design)) for name in design.classes]))
