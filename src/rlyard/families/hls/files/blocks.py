"""Splits a node that holds several instructions, as in LLVM's data dependence graphs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import Any

from rlyard.families.hls.files.labels import guesses, values_of
from rlyard.families.hls.files.source import Edge

_TOUCHES_MEMORY = ("load", "store", "call", "atomicrmw", "cmpxchg")


class Block:
    """The first instruction keeps the node's id, and the others add #2, #3 and so on."""

    def __init__(self, key: Any, lines: Sequence[str], is_cyclic: bool = False) -> None:
        self.ids = [key, *(f"{key}#{place}" for place in range(2, len(lines) + 1))]
        self.lines = lines
        values = [values_of(line) for line in lines]
        self.defines = {value: i for i, (results, _) in enumerate(values) for value in results}
        self.uses = [used for _, used in values]
        self.words = [found[0].word if (found := guesses(line)) else "" for line in lines]
        self.memory = [i for i, word in enumerate(self.words) if word in _TOUCHES_MEMORY]
        self.inner: list[tuple[int, int, int]] = list(self._passed_values())  # with distances
        # LLVM does not print the edges inside a pi-block, so those through memory are assumed.
        self.assumes_memory = is_cyclic and any(self.words[i] != "load" for i in self.memory)
        if self.assumes_memory:
            self.inner += [(a, b, 0) for a, b in pairwise(self.memory)]
            self.inner.append((self.memory[-1], self.memory[0], 1))

    def _passed_values(self) -> Iterator[tuple[int, int, int]]:
        pairs = [
            (self.defines[v], i)
            for i, used in enumerate(self.uses)
            for v in used
            if v in self.defines
        ]
        origins = {
            i: frozenset(re.findall(r",\s*(%\S+?)\s*\]", self.lines[i]))
            for i, word in enumerate(self.words)
            if word == "phi"
        }
        # A loop's phis all name the same blocks, and one of them takes a later value.
        of_loop = {origins[i] for source, i in pairs if i in origins and source >= i}
        for source, i in pairs:
            if origins.get(i) in of_loop:
                yield source, i, 1
            elif source < i:
                yield source, i, 0

    def ends(self, side: int) -> list[int]:
        """Its last instructions for side 0, and its first for side 1."""
        inside = {edge[side] for edge in self.inner if not edge[2]}
        return [i for i in range(len(self.ids)) if i not in inside]


def rewired(edge: Edge, blocks: Mapping[Any, Block]) -> Iterator[Edge]:
    """An edge between two nodes, as edges between their instructions."""
    source, target = blocks[edge.source], blocks[edge.target]
    passed = [
        (source.defines[value], i)
        for i, used in enumerate(target.uses)
        for value in used
        if value in source.defines
    ]
    if "def-use" in edge.label and passed:
        pairs = iter(passed)
    elif re.search("memory|flow|anti|output|confused", edge.label):
        pairs = product(source.memory or source.ends(0), target.memory or target.ends(1))
    else:
        pairs = product(source.ends(0), target.ends(1))
    for a, b in pairs:
        yield edge._replace(source=source.ids[a], target=target.ids[b])
