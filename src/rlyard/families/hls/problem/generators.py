"""Random problems. Each generator takes a size that it meets exactly, or nearly."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from rlyard.families.hls.problem.design import Design, Goal, Limited, with_factor
from rlyard.families.hls.problem.graph import Graph, build_graph
from rlyard.families.hls.problem.library import Library, UnitClass, two_classes

Edges = list[tuple[int, int]]
SCARCE_DELAYS = {"mul": 3, "add": 1, "load": 4, "store": 2, "div": 8}
_SCARCE = Library({name: UnitClass(delay=delay) for name, delay in SCARCE_DELAYS.items()})


def layered(rng: Generator, size: int, name: str) -> Goal:
    """Chen and Shen's: narrow layers, a multiplier of 2 to 5 cycles, and a factor from 1 to 2."""
    labels = np.where(rng.random(size) < rng.uniform(0.3, 0.5), "mul", "add").tolist()
    graph = _graph(name, labels, _layers(rng, size, widest=5, chance=0.5))
    design = Design(graph, two_classes(int(rng.integers(2, 6))))
    return with_factor(design, Fraction(int(rng.integers(10, 21)), 10))


def scarce(
    rng: Generator, size: int, name: str, widest: int = 8, chance: float = 0.5, linked: bool = False
) -> Goal:
    """One unit each of five slow classes, all equally loaded."""
    shares = 1 / np.array([*SCARCE_DELAYS.values()])
    labels = rng.choice([*SCARCE_DELAYS], size, p=shares / shares.sum()).tolist()
    design = Design(_graph(name, labels, _layers(rng, size, widest, chance, linked)), _SCARCE)
    return Limited(design, np.ones(len(design.classes), dtype=np.int64))


def scarce_varied(rng: Generator, size: int, name: str) -> Goal:
    """As `scarce`, with other widths and densities, and often with an input for every operation."""
    linked = rng.random() < 0.7
    chance = rng.uniform(0.05, 0.55) if linked else rng.uniform(0.4, 0.7)
    return scarce(rng, size, name, int(rng.integers(6, 13)), chance, linked)


def kernel(rng: Generator, size: int, name: str) -> Goal:
    """Like unrolled signal-processing code: wide, shallow, in copies, and with a fan-in of 2."""
    copies = min(int(rng.choice([1, 1, 2, 2, 3, 4, 6, 8])), max(1, size // 8))
    labels: list[str] = []
    edges: Edges = []
    while len(labels) < size * 0.85:
        part = _Kernel(
            rng, min(size - len(labels), max(4, int(size / copies * rng.uniform(0.5, 1.1))))
        )
        for _ in range(max(1, min(copies, (size - len(labels)) // len(part.labels)))):
            edges += [(source + len(labels), target + len(labels)) for source, target in part.edges]
            labels += part.labels
    tenths = rng.choice([10, 10, 10, 11, 12, 13, 15, 15, 17, 20, 20])
    return with_factor(
        Design(_graph(name, labels, edges), two_classes()), Fraction(int(tenths), 10)
    )


class _Kernel:
    """Takes some values through random stages, until it has enough operations."""

    def __init__(self, rng: Generator, size: int) -> None:
        self.rng = rng
        self.labels: list[str] = []
        self.edges: Edges = []
        self.values = self._inputs(int(rng.integers(max(2, size // 10), max(3, size // 3) + 1)))
        stages = [
            self._scale,
            self._butterflies,
            self._sums,
            self._mix,
            self._products,
            self._loads,
        ]
        weights = rng.dirichlet([3, 2, 3, 2, 1.5, 1])
        while len(self.labels) + len(self.values) / 2 < size:
            if len(self.values) < 2:
                self.values += self._inputs(int(rng.integers(1, 5)))
            self.values = stages[rng.choice(len(stages), p=weights)]()
        if rng.random() < 0.6:
            for value in self.values:
                self._add("store", value, *self._inputs(int(rng.random() < 0.3)))

    def _add(self, label: str, *inputs: int) -> int:
        self.edges += [(source, len(self.labels)) for source in inputs]
        self.labels.append(label)
        return len(self.labels) - 1

    def _inputs(self, count: int) -> list[int]:
        """Plain loads, products of constants, or loads from computed addresses."""
        steps = [["load"], ["mul"], ["add", "load"], ["mul", "add", "load"]][self.rng.integers(4)]
        values = [self._add(steps[0]) for _ in range(count)]
        for label in steps[1:]:
            values = [self._add(label, value) for value in values]
        return values

    def _scale(self) -> list[int]:
        share = self.rng.choice([0.5, 1.0])
        return [self._add("mul", v) if self.rng.random() < share else v for v in self.values]

    def _loads(self) -> list[int]:
        return [self._add("load", value) for value in self.values]

    def _butterflies(self) -> list[int]:
        half = len(self.values) // 2
        pairs = zip(self.values[:half], self.values[::-1], strict=False)
        crossed = [self._add(label, *pair) for pair in pairs for label in ("add", "sub")]
        return crossed + self.values[half : len(self.values) - half]

    def _sums(self) -> list[int]:
        """Each group is added up in a chain."""
        group, totals = int(self.rng.choice([2, 2, 2, 3, 4])), []
        for start in range(0, len(self.values), group):
            total, *rest = self.values[start : start + group]
            for value in rest:
                total = self._add("add", total, value)
            totals.append(total)
        return totals

    def _products(self) -> list[int]:
        """Each value meets several others, as in a matrix product."""
        others = self._inputs(2) if len(self.values) <= 4 else self.values[:1]
        return [self._add("mul", *{value, other}) for other in others for value in self.values]

    def _mix(self) -> list[int]:
        def mixed(value: int) -> int:
            other = int(self.rng.integers(max(0, value - 12), value + 1))
            return self._add("mul" if self.rng.random() < 0.25 else "add", *{value, other})

        return [mixed(value) if self.rng.random() < 0.6 else value for value in self.values]


def _layers(rng: Generator, size: int, widest: int, chance: float, linked: bool = False) -> Edges:
    cuts = np.unique(np.minimum(size, [0, *rng.integers(1, widest + 1, size).cumsum()])).tolist()
    edges = []
    for upper, lower in pairwise(range(*ends) for ends in pairwise(cuts)):
        for target in lower:
            sources = [source for source in upper if rng.random() < chance]
            if linked and not sources:
                sources = [upper[rng.integers(len(upper))]]
            edges += [(source, target) for source in sources]
    return edges


def _graph(name: str, labels: Sequence[str], edges: Edges) -> Graph:
    return build_graph(name, dict(enumerate(labels)), edges)


GENERATORS: dict[str, Callable[[Generator, int, str], Goal]] = {
    generator.__name__: generator for generator in (layered, kernel, scarce, scarce_varied)
}
