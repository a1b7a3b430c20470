"""Turns a graph as it was written into operations and dependencies, with notes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from rlyard.contract import InputError, suggestion
from rlyard.families.hls.files.blocks import Block, rewired
from rlyard.families.hls.files.labels import is_instruction, lines_of
from rlyard.families.hls.files.notes import (
    Note,
    listing,
    notes_on_attributes,
    notes_on_labels,
    notes_on_library,
)
from rlyard.families.hls.files.operations import Finder, Found
from rlyard.families.hls.files.source import Edge, Source
from rlyard.families.hls.problem.graph import (
    MOST_EDGES,
    Cycle,
    Graph,
    build_graph,
    check_size,
    components,
)
from rlyard.families.hls.problem.library import Library, normal
from rlyard.families.hls.problem.spellings import spellings

LONGEST_DISTANCE = 1_000_000
_CAREFUL_ROUNDS = 20  # that take one phi of each cycle; then all that are left are taken at once
_PHI = re.compile(r"(?<![a-z])(select)?phi(?![a-z])|[\u03c6\u03d5]")
_DEPENDENCE = re.compile(r"(?:flow|anti|output) \[([^\]|]*)")  # LLVM's "consistent flow [0 2]!"


class Reading(NamedTuple):
    graph: Graph
    notes: list[Note]


def read_source(
    source: Source, library: Library, attribute: str | None = None, loop: bool = False
) -> Reading:
    notes = list(_check_attribute(source, attribute))
    source = _without_scaffolding(source, notes)
    finder = Finder(library, attribute and attribute.lower())
    found = {key: finder.find(key, attributes) for key, attributes in source.nodes.items()}
    used = {each.attribute for each in found.values()}
    notes += _rivals(source, found, finder)
    edges = source.edges
    if any(each.instructions for each in found.values()):
        found, edges = _split(source, found, finder, loop, notes)
    labels = {key: each.operation for key, each in found.items()}
    try:
        if loop:
            graph = _loop_graph(source, labels, edges, notes)
        else:
            graph = build_graph(source.name, labels, (edge[:2] for edge in edges))
    except Cycle as error:
        if loop:
            advice = "give the edge that leads to a later iteration a `distance` of 1 or more"
        else:
            advice = "if it is the body of a loop, schedule it with --loop (in Python, loop=True)"
        raise InputError(f"{error}; {advice}") from None
    notes += notes_on_labels(found, library)
    notes += notes_on_library(labels.values(), library)
    notes += notes_on_attributes(source, used, loop)
    return Reading(graph, notes)


def _check_attribute(source: Source, attribute: str | None) -> Iterator[Note]:
    if attribute is None:
        return
    lacking = [str(key) for key, given in source.nodes.items() if attribute.lower() not in given]
    if lacking and len(lacking) == len(source.nodes):
        hint = suggestion(attribute, sorted(source.node_attributes - {attribute.lower()})[:50])
        raise InputError(f"{source.name}: no node has the attribute {attribute!r}; {hint}")
    if lacking:
        yield Note(f"`{attribute}` is missing on {listing(lacking)}, so the usual places were read")


def _rivals(source: Source, found: dict[Any, Found], finder: Finder) -> Iterator[Note]:
    doubts = []
    for key, (operation, attribute, instructions) in found.items():
        given = source.nodes[key]
        text, shape = given.get(attribute, ""), given.get("shape", "")
        if text and not instructions and (rival := finder.rival(text, shape, operation)):
            doubts.append(f"{key} ({operation[:60]}, not {rival})")
    if doubts:
        text = "where a label names several operations, only the first was read"
        yield Note(f"{text}: {listing(doubts)}", is_doubt=True)


def _without_scaffolding(source: Source, notes: list[Note]) -> Source:
    """LLVM adds a root that points at everything, and MLIR a blank node in each region."""
    linked = {end for edge in source.edges for end in edge[:2]}
    dropped, hidden = {}, []
    for key, given in source.nodes.items():
        label = given.get("label", "")
        is_anchor = label == " " and given.get("shape") == "plain" and key not in linked
        if is_anchor or r"\<kind:root\>" in label:
            dropped[key] = str(key)
        elif label.startswith("{pi-block"):
            hidden.append(str(key))
    if hidden:
        cause = "count as one operation each; LLVM prints their instructions under -passes=dot-ddg"
        notes.append(Note(f"the pi-blocks {listing(hidden)} {cause} without -dot-ddg-only", True))
    if not dropped:
        return source
    notes.append(Note(f"left out, as they only serve the drawing: {listing(dropped.values())}"))
    return source._replace(
        nodes={key: given for key, given in source.nodes.items() if key not in dropped},
        edges=[e for e in source.edges if e.source not in dropped and e.target not in dropped],
    )


def _split(
    source: Source, nodes: dict[Any, Found], finder: Finder, loop: bool, notes: list[Note]
) -> tuple[dict[Any, Found], list[Edge]]:
    check_size(source.name, sum(len(each.instructions) or 1 for each in nodes.values()), 0)
    found: dict[Any, Found] = {}
    blocks, edges, carries = {}, [], False
    for key, each in nodes.items():
        given = source.nodes[key]
        text = given.get(each.attribute, "")
        own = [line for line in lines_of(text, given.get("shape", "")) if is_instruction(line)]
        blocks[key] = block = Block(key, each.instructions or own[:1] or [""], "pi-block" in text)
        if taken := [part for part in block.ids[1:] if part in nodes]:
            raise InputError(f"{source.name}: the id {taken[0]} is needed for a part of {key}")
        operations = [finder.instruction(line) for line in each.instructions] or [each.operation]
        for part, operation in zip(block.ids, operations, strict=True):
            found[part] = Found(operation, each.attribute)
        for a, b, distance in block.inner:
            carries |= distance > 0
            if loop or not distance:
                edges.append(Edge(block.ids[a], block.ids[b], str(distance)))
    parts = (part for edge in source.edges for part in rewired(edge, blocks))
    edges += islice(parts, MOST_EDGES + 1)
    check_size(source.name, len(found), len(edges))

    text = "nodes that hold several instructions were split; the later ones are ID#2, ID#3, ..."
    notes.append(Note(text))
    if carries and not loop:
        notes.append(Note("this is one iteration of a loop; --loop overlaps the iterations"))
    elif carries:
        notes.append(Note("inside a node, an edge back into a phi was given distance 1"))
    if assumed := [str(key) for key, block in blocks.items() if block.assumes_memory]:
        text = f"the file does not say how the memory accesses in {listing(assumed)} depend on one"
        notes.append(Note(f"{text} another, so they stay in order", is_doubt=True))
    return found, edges


def _loop_graph(
    source: Source, labels: dict[Any, str], edges: list[Edge], notes: list[Note]
) -> Graph:
    name, plain = source.name, Finder(Library({}), None)
    distances = [stated_distance(name, edge) for edge in edges]
    # The library or --attribute may have chosen a text that names only a phi's unit.
    called = labels | {
        key: "phi"
        for key, given in source.nodes.items()
        if (own := plain.find(key, given)).attribute and "phi" in spellings(normal(own.operation))
    }
    if assumed := assumed_carried(called, edges, distances):
        for place in assumed:
            distances[place] = 1
        shown = listing(dict.fromkeys(f"{edges[e].source} -> {edges[e].target}" for e in assumed))
        notes.append(
            Note(f"distance 1 was assumed for self-loops and edges back into a phi: {shown}")
        )
    spans = [(e.source, e.target, d or 0) for e, d in zip(edges, distances, strict=True)]
    within = ((a, b) for a, b, distance in spans if not distance)
    return build_graph(name, labels, within, [span for span in spans if span[2]])


def stated_distance(name: str, edge: Edge) -> int | None:
    if text := edge.distance.strip():
        whole = re.fullmatch(r"\+?([0-9]{1,9})(\.0*)?", text)
        if not whole or int(whole[1]) > LONGEST_DISTANCE:
            raise InputError(
                f"{name}: the edge {edge.source} -> {edge.target} has the distance {text[:40]!r};"
                f" it should be a whole number from 0 to {LONGEST_DISTANCE:,}"
            )
        return int(whole[1])
    vectors = _DEPENDENCE.findall(edge.label)
    innermost = [re.fullmatch(r"(?:[0=] )*-?([0-9]{1,6})", vector) for vector in vectors]
    if innermost and all(innermost):
        return min(int(found[1]) for found in innermost if found)
    return None


def assumed_carried(
    labels: Mapping[Any, str], edges: Sequence[Edge], distances: Sequence[int | None]
) -> list[int]:
    """The places of the edges with no distance that are self-loops, or lead back into a phi.

    A phi may also merge two branches of one iteration. It then has two inputs on the cycle, so
    such a phi is taken only if the cycle is still there after the others.
    """
    number = {key: place for place, key in enumerate(labels)}
    is_phi = [bool(_PHI.search(label.casefold())) for label in labels.values()]
    pairs = [(number[edge.source], number[edge.target]) for edge in edges]
    carried = {e for e, (a, b) in enumerate(pairs) if a == b and distances[e] is None}
    for turn in range(_CAREFUL_ROUNDS + 1):
        left = [e for e, distance in enumerate(distances) if not distance and e not in carried]
        part = components(len(labels), np.array([pairs[e] for e in left], dtype=np.int64)).tolist()
        into = defaultdict(list)
        for e in left:
            source, target = pairs[e]
            if is_phi[target] and distances[e] is None and part[source] == part[target]:
                into[target].append(e)
        if not into:
            break
        if turn == 0:
            phis = [phi for phi in into if len({pairs[e] for e in into[phi]}) == 1]
        elif turn < _CAREFUL_ROUNDS:
            phis = list({part[phi]: phi for phi in sorted(into, reverse=True)}.values())
        else:
            phis = list(into)
        carried.update(e for phi in phis for e in into[phi])
    return sorted(carried)
