"""Reads a DOT file with Graphviz's own parser."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pygraphviz

from rlyard.contract import InputError
from rlyard.families.hls.files.dot_size import check_dot_size
from rlyard.families.hls.files.reading import read_source
from rlyard.families.hls.files.source import OPERATION_ATTRIBUTES, Edge, Source, disguises
from rlyard.families.hls.problem.graph import Graph, check_size
from rlyard.families.hls.problem.library import two_classes
from rlyard.files.text import read_text

SUFFIXES = (".dot", ".gv")
_SHIELD = "\ue000"  # a character for private use
_COMMENT = r"/\*.*?\*/|(?://|#)[^\n]*"
_QUOTED = r'"(?:\\.|[^"\\])*+"'
_BRACKET = re.compile(rf"{_QUOTED}|{_COMMENT}|[{{}}<]", re.DOTALL)
_ANGLE = re.compile("[<>]")
_NOTHING = re.compile(rf"(?:[\s;\x1a]|{_COMMENT})*+", re.DOTALL)


def read_dot(path: Path) -> Graph:
    """As the default library sees it."""
    return read_source(parse_dot(path), two_classes()).graph


def parse_dot(path: Path, attribute: str | None = None, loop: bool = False) -> Source:
    """Keeps the attributes that may hold an operation, among them the one that is named."""
    text = _with_plain_spaces(read_text(path))
    check_dot_size(str(path), text, loop)
    with _captured_stderr() as complaints:
        try:
            parsed = pygraphviz.AGraph().from_string(_for_graphviz(text))
        except pygraphviz.DotError:
            parsed = None
        complaints.seek(0)
        complaint = " ".join(complaints.read().decode(errors="replace").split())
    # Graphviz only warns of an id like 2a, and reads it as two nodes.
    if parsed is None or "badly delimited" in complaint:
        cause = re.sub(r"^(Error|Warning): ", "", complaint)[:200] or "holds no graph"
        raise InputError(f"{path}: {cause}")
    _require_one_graph(path, text)
    if not parsed.directed:
        raise InputError(f"{path}: the graph is undirected; data flow needs `digraph` and `->`")
    check_size(str(path), parsed.number_of_nodes(), 0)
    on_nodes, on_edges = parsed.node_attr.keys(), parsed.edge_attr.keys()
    wanted = {"label", "shape", (attribute or "").lower(), *OPERATION_ATTRIBUTES}
    for_nodes = [name for name in on_nodes if name.lower() in wanted]
    for_edges = [name for name in on_edges if name.lower() in ("distance", "label")]
    try:
        nodes = {_id(node): _attributes(node, for_nodes) for node in parsed.nodes_iter()}
    except TypeError:
        raise InputError(f"{path}: a node has an empty id") from None
    edges = [Edge(_id(e[0]), _id(e[1]), **_attributes(e, for_edges)) for e in parsed.edges_iter()]
    names = [{name.lower() for name in found} - {"ignored"} for found in (on_nodes, on_edges)]
    if (drawn := [n for n in on_edges if n in ("dir", "style")]) and re.search("back|invis", text):
        names[1].update(
            name for e in parsed.edges_iter() for name in disguises(_attributes(e, drawn))
        )
    return Source(str(path), nodes, edges, *names)


def _with_plain_spaces(text: str) -> str:
    """Text from a web page has no-break spaces, which Graphviz would make part of the next id."""
    if "\xa0" not in text:
        return text
    pieces = re.compile(rf"({_QUOTED}|{_COMMENT}|/\*.*)|\xa0", re.DOTALL)
    return pieces.sub(lambda found: found[1] or " ", text)


def _for_graphviz(text: str) -> str:
    """The text is decoded already, whatever charset it declares. And Graphviz would forget an id
    like LLVM's "%1", which it takes for one of its own."""
    return re.sub(r'\bcharset(?="?\s*=)', "ignored", text).replace('"%', f'"{_SHIELD}%')


def _id(node: Any) -> str:
    return str(node).replace(_SHIELD, "")


def _require_one_graph(path: Path, text: str) -> None:
    """The parser stops at the graph's closing brace, so a stray one would lose the rest."""
    braces = angles = place = 0
    while found := (_ANGLE if angles else _BRACKET).search(text, place):
        token, place = found[0], found.end()
        angles += (token == "<") - (token == ">")  # an HTML label may hold anything
        braces += (token == "{") - (token == "}")
        if token == "}" and not braces:
            break
    rest = _NOTHING.match(text, place)
    if found and rest and rest.end() < len(text):
        line = text.count("\n", 0, rest.end()) + 1
        raise InputError(
            f"{path}, line {line}: text follows the graph's closing brace; a file holds one graph"
        )


def _attributes(item: Any, names: list[str]) -> dict[str, str]:
    return {name.lower(): text.replace(_SHIELD, "") for name in names if (text := item.attr[name])}


@contextmanager
def _captured_stderr() -> Iterator[IO[bytes]]:
    """The parser says what is wrong, and on which line, only there."""
    sys.stderr.flush()
    with tempfile.TemporaryFile() as file:
        original = os.dup(2)
        os.dup2(file.fileno(), 2)
        try:
            yield file
        finally:
            os.dup2(original, 2)
            os.close(original)
