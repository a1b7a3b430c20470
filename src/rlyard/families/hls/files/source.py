"""A graph as its author wrote it, before any operation is identified; and one from Python."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from rlyard.contract import InputError
from rlyard.families.hls.problem.graph import check_size

OPERATION_ATTRIBUTES = ("opcode", "op", "type")
DISGUISES = frozenset({"dir=back", "style=invis"})  # with which the picture is not the graph


class Edge(NamedTuple):
    source: Any
    target: Any
    distance: str = ""  # as it was written
    label: str = ""


class Source(NamedTuple):
    """Names of attributes are in lower case, and no value is empty."""

    name: str
    nodes: dict[Any, dict[str, str]]
    edges: list[Edge]
    node_attributes: set[str]  # all that occur, though `nodes` may hold only those that matter
    edge_attributes: set[str]


def disguises(edge: Mapping[str, str]) -> Iterator[str]:
    """Those of an edge with these attributes."""
    for disguise in DISGUISES:
        name, _, value = disguise.partition("=")
        if value in edge.get(name, ""):
            yield disguise


def from_python(graph: Any) -> Source:
    """A networkx graph, or a pair of nodes and edges, which may be networkx's views of them."""
    try:
        if hasattr(graph, "is_directed"):
            if not graph.is_directed():
                raise InputError("graph: is undirected; data flow needs a DiGraph")
            graph = graph.nodes, graph.edges
        nodes, edges = graph
        check_size("graph", *(len(part) if hasattr(part, "__len__") else 0 for part in graph))
        return _source(_nodes(nodes), edges)
    except InputError:
        raise
    except (TypeError, ValueError, AttributeError):
        raise InputError(
            "graph should be a DOT file, a networkx DiGraph, or a pair"
            " ({id: label}, [(id, id), ...])"
        ) from None


def _nodes(nodes: Any) -> dict[Any, dict[str, str]]:
    if isinstance(nodes, str):
        raise TypeError
    if not hasattr(nodes, "items"):
        listed = list(nodes)
        has_data = all(isinstance(node, tuple | list) and len(node) == 2 for node in listed)
        nodes = dict(listed) if has_data else dict.fromkeys(listed)
    return {
        key: _attributes(value if isinstance(value, Mapping) else {"label": value})
        for key, value in nodes.items()
    }


def _source(nodes: dict[Any, dict[str, str]], given: Iterable[Any]) -> Source:
    if isinstance(given, Mapping):  # a multigraph's keys have a third part
        given = ((source, target, data) for (source, target, *_), data in given.items())
    edges, names = [], set[str]()
    for source, target, *rest in given:
        if missing := [end for end in (source, target) if end not in nodes]:
            raise InputError(f"graph: an edge names {missing[0]!r}, which is not an operation")
        if rest and not isinstance(rest[-1], Mapping):
            raise InputError(
                f"graph: the edge {source} -> {target} should end in its attributes, such as"
                f" {{'distance': 1}}; got {rest[-1]!r:.40}"
            )
        data = _attributes(rest[-1]) if rest else {}
        names.update(data, disguises(data) if data else ())
        edges.append(Edge(source, target, data.get("distance", ""), data.get("label", "")))
    return Source("graph", nodes, edges, {name for data in nodes.values() for name in data}, names)


def _attributes(data: Mapping[Any, Any]) -> dict[str, str]:
    texts = {str(name).lower(): str(value) for name, value in data.items() if value is not None}
    # A graph that pydot has read keeps the file's quotes.
    bare = {k: text[1:-1] if text[:1] == text[-1:] == '"' else text for k, text in texts.items()}
    return {name: text for name, text in bare.items() if text}
