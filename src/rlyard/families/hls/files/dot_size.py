"""Counts a DOT text's operations and edges before Graphviz builds them.

Graphviz cannot be stopped halfway, and one short line can ask it for millions of edges.
"""

import re
from itertools import islice
from operator import itemgetter

from rlyard.contract import InputError
from rlyard.families.hls.problem.graph import MOST_EDGES, MOST_OPERATIONS
from rlyard.families.hls.search.loops import body

MOST_SUBGRAPHS, DEEPEST_SUBGRAPH = 200_000, 100
_BATCH, _MARGIN = 20_000, 4  # tokens

# Closing marks are optional, so that a broken file is also read in one pass.
_COMMENT = r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?|(?://|#)[^\n]*+"
_QUOTED = r'"(?:[^"\\]++|\\.)*+"?'
_HTML = r"<(?:[^<>]++|<(?:[^<>]++|<[^<>]*+>?)*+>?)*+>?"
_LETTER = r"[\w.\x80-\U0010ffff]"
_ID = rf"(?:{_LETTER}++|{_QUOTED}|{_HTML}|-[\d.]++)"
_GAP = rf"(?:\s++|{_COMMENT})*+"
_ATTRIBUTES = rf'\[(?:[^\]"</#]++|{_QUOTED}|{_HTML}|{_COMMENT}|/)*+\]?'
_SKIPPED = rf"[\s;]*+(?:(?=[\[:/#])(?:{_ATTRIBUTES}|:{_GAP}{_ID}|{_COMMENT})[\s;]*+)*+"
_TOKEN = re.compile(rf"{_SKIPPED}(-[->]|{_ID}(?:\s*+=\s*+{_ID})?|.|\Z)", re.DOTALL | re.ASCII)
_NODE = re.compile(rf"(?!(?i:node|edge|(?:di|sub)?graph|strict)\Z){_ID}", re.DOTALL | re.ASCII)
_ARROWS = ("->", "--")


def check_dot_size(name: str, text: str, loop: bool = False) -> None:
    count, stream = _Count(name, loop), map(itemgetter(1), _TOKEN.finditer(text))
    while tokens := list(islice(stream, _BATCH)):
        distinct = set(tokens)
        count.learn(distinct)
        if len(tokens) == _BATCH and distinct.isdisjoint("{},"):
            count.follow(tokens[:_MARGIN])
            count.skip(tokens[_MARGIN:-_MARGIN])
            tokens = tokens[-_MARGIN:]
        count.follow(tokens)
        count.check()


class _Count:
    def __init__(self, name: str, loop: bool) -> None:
        self.most = (
            (body.MOST_OPERATIONS, body.MOST_EDGES) if loop else (MOST_OPERATIONS, MOST_EDGES)
        )
        self.scope = " under --loop" * loop
        self.name, self.edges, self.subgraphs = name, 0, -1  # the graph's own brace is no subgraph
        self.ids: dict[str, str | None] = {}  # for each token, the id that it spells
        self.names: set[str] = set()  # of operations and of subgraphs
        self.members: dict[str, set[str]] = {}  # a subgraph may be opened again, by its name
        self.open: list[tuple[set[str], int, int]] = []  # members, and the state outside
        self.tails = self.heads = 0  # the operations before the last arrow, and after it
        self.last = self.before_last = ""
        self.outside = (0, 0)

    def learn(self, tokens: set[str]) -> None:
        for token in tokens.difference(self.ids):
            self.ids[token] = key = token.strip('"') if _NODE.fullmatch(token) else None
            if key is not None:
                self.names.add(key)

    def skip(self, tokens: list[str]) -> None:
        """With no braces or commas, each arrow is one edge."""
        self.edges += sum(map(tokens.count, _ARROWS))
        if len(self.open) > 1:
            self.open[-1][0].update(filter(None, map(self.ids.get, tokens)))
        self.tails, self.heads, self.last = 0, 1, tokens[-1]

    def follow(self, tokens: list[str]) -> None:
        for token in tokens:
            if token in _ARROWS:
                self.tails, self.heads = self.heads, 0
            elif token == "{":
                self._enter()
            elif token == "}":
                self._leave()
            elif token.lower() == "subgraph":
                token, self.outside = "subgraph", self._state()
            elif (key := self.ids[token]) is not None and self.last != "subgraph":
                self.tails, self.heads = self._state()
                self.heads += 1
                self.edges += self.tails
                if len(self.open) > 1:
                    self.open[-1][0].add(key)
            self.before_last, self.last = self.last, token

    def check(self) -> None:
        for count, most, kind in [
            (len(self.names) - len(self.members), self.most[0], "operations"),
            (self.edges, self.most[1], "edges"),
            (self.subgraphs, MOST_SUBGRAPHS, "subgraphs"),
            (len(self.open) - 1, DEEPEST_SUBGRAPH, "subgraphs inside one another"),
        ]:
            if count > most:
                raise InputError(
                    f"{self.name}: has {count:,} {kind} or more; the limit is {most:,}{self.scope}"
                )

    def _state(self) -> tuple[int, int]:
        """As it stands for what comes next, which may begin a new statement."""
        return (self.tails, self.heads) if self.last in ("->", "--", ",") else (0, 0)

    def _enter(self) -> None:
        is_named = not self.open or self.before_last == "subgraph"
        name = self.ids.get(self.last) if is_named else None
        state = self.outside if self.last == "subgraph" or name is not None else self._state()
        self.open.append((set() if name is None else self.members.setdefault(name, set()), *state))
        self.subgraphs += 1
        if len(self.open) - 1 > DEEPEST_SUBGRAPH:
            self.check()

    def _leave(self) -> None:
        if self.open:
            members, self.tails, self.heads = self.open.pop()
            self.heads += len(members)
            self.edges += self.tails * len(members)
            if len(self.open) > 1:
                self.open[-1][0].update(members)
