"""A data-flow graph, with its operations numbered so that every edge points forwards."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from rlyard.contract import InputError
from rlyard.families.hls.problem.library import normal

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
MOST_OPERATIONS = 100_000
MOST_EDGES = 1_000_000
_COLOURING_ROUNDS = 8


class Cycle(InputError):
    """Within one iteration."""


@dataclass(frozen=True, eq=False)
class Graph:
    name: str
    ids: Sequence[Any]
    labels: Sequence[str]
    edges: Ints  # a row (from, to) for each, with none twice
    # A row (from, to, distance) for each edge that leads to a later iteration of a loop.
    carried: Ints = field(default_factory=lambda: np.zeros((0, 3), dtype=np.int64))

    def __len__(self) -> int:
        return len(self.ids)


def build_graph(
    name: str,
    labels: Mapping[Any, str],
    edges: Iterable[tuple[Any, Any]],
    carried: Iterable[tuple[Any, Any, int]] = (),
) -> Graph:
    """The numbering follows the graph's shape, and not its ids or the order of its lines."""
    if not labels:
        raise InputError(f"{name}: has no operation")
    check_size(name, len(labels), 0)
    ids, place = list(labels), {key: position for position, key in enumerate(labels)}
    try:
        listed = [place[source] * len(ids) + place[target] for source, target in edges]
    except KeyError as error:
        raise InputError(f"{name}: an edge names {error}, which is not an operation") from None
    pairs = np.stack(np.divmod(np.unique(np.array(listed, dtype=np.int64)), len(ids)), axis=1)
    check_size(name, len(ids), len(pairs))
    order = _depth_first(name, ids, pairs, _colours(list(labels.values()), pairs))
    numbers = np.argsort(order)
    renumbered = numbers[pairs]
    spans = sorted({(numbers[place[a]], numbers[place[b]], span) for a, b, span in carried})
    sorted_ids = [ids[position] for position in order]
    return Graph(
        name,
        sorted_ids,
        [labels[key] for key in sorted_ids],
        renumbered[np.lexsort(renumbered.T)],
        np.array(spans, dtype=np.int64).reshape(-1, 3),
    )


def components(size: int, edges: Ints) -> Ints:
    """A number for each operation, which those on a common cycle share."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    sources, targets = edges.reshape(-1, 2).T
    links = csr_array((np.ones(len(sources)), (sources, targets)), shape=(size, size))
    return connected_components(links, connection="strong")[1]


def check_size(name: str, operations: int, edges: int) -> None:
    for count, most, kind in [
        (operations, MOST_OPERATIONS, "operations"),
        (edges, MOST_EDGES, "edges"),
    ]:
        if count > most:
            raise InputError(f"{name}: has {count:,} {kind}; the limit is {most:,}")


def _colours(labels: Sequence[str], edges: Ints) -> NDArray[np.uint64]:
    """A hash of each operation's surroundings (Weisfeiler and Leman)."""
    hashes = [crc32(normal(label).encode(errors="replace")) + 1 for label in labels]
    colours, (sources, targets) = np.array(hashes, dtype=np.uint64), edges.T
    for _ in range(_COLOURING_ROUNDS):
        mixed = colours * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
        colours = mixed.copy()
        np.add.at(colours, targets, mixed[sources] * np.uint64(3))
        np.add.at(colours, sources, mixed[targets] * np.uint64(5))
    return colours


def _depth_first(
    name: str, ids: Sequence[Any], edges: Ints, colours: NDArray[np.uint64]
) -> list[int]:
    """Each operation follows its inputs. Schedulers break ties by this order, and so tend to finish
    one result before they begin its twin."""
    inputs: list[list[int]] = [[] for _ in ids]
    for source, target in edges[np.argsort(colours[edges[:, 0]], kind="stable")].tolist():
        inputs[target].append(source)
    is_used = np.bincount(edges[:, 0], minlength=len(ids)) > 0
    order: list[int] = []
    seen, finished = [False] * len(ids), [False] * len(ids)
    for root in np.lexsort([colours, is_used]).tolist():
        path = [] if seen[root] else [root]
        while path:
            seen[path[-1]] = True
            if not inputs[path[-1]]:
                finished[path[-1]] = True
                order.append(path.pop())
            elif not seen[source := inputs[path[-1]].pop()]:
                path.append(source)
            elif not finished[source]:
                loop = [source, *reversed(path[path.index(source) :])]
                raise Cycle(f"{name}: has a cycle: {shown_cycle([ids[step] for step in loop])}")
    return order


def shown_cycle(loop: list[Any]) -> str:
    steps = [str(step) for step in loop]
    if len(steps) > 24:
        steps[12:-12] = [f"({len(steps) - 24} more)"]
    return " -> ".join(steps)
