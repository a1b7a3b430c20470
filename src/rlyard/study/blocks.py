"""Adds a block to the text of params.yaml, and leaves every other character as it is."""

import json
from collections.abc import Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from rlyard.contract import InputError
from rlyard.study.stage.layout import PARAMS


def with_block(text: str, parents: Sequence[str], block: str) -> str:
    """`block` is YAML with one key, which goes last under the keys `parents`."""
    try:
        expected = inner = _load(text) or {}
        for parent in parents:
            inner[parent] = dict(inner[parent])  # an alias of it must not change too
            inner = inner[parent]
        inner.update(_load(block))
        changed = _insert(text, parents, block)
        if _load(changed) == expected:
            return changed
    except (YAMLError, StopIteration):
        pass
    place = ".".join(parents) or "the top level"
    cure = "write that as plain `key: value` lines, with no alias or merge"
    raise InputError(f"{PARAMS}: cannot add a block to {place}; {cure}")


def _insert(text: str, parents: Sequence[str], block: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    node = YAML(typ="safe", pure=True).compose(text)
    for parent in parents:
        node = next(value for key, value in node.value if key.value == parent)
    if node is not None and node.flow_style:
        if not (parents or node.value):  # a file that holds only {}
            return _insert(text[: node.start_mark.index] + text[node.end_mark.index :], (), block)
        entry, at = _on_one_line(block), node.start_mark.index + 1
        if node.value:
            entry, at = f", {entry}", node.value[-1][1].end_mark.index
        return text[:at] + entry + text[at:]

    indent = " " * node.value[0][0].start_mark.column if node is not None else ""
    at = _end_of_line(text, _last_text(node)) if parents else len(text)
    head = text[:at] if not text[:at] or text[:at].endswith("\n") else text[:at] + newline
    lines = [f"{indent}{line}".rstrip() + newline for line in block.splitlines()]
    return head + (newline if head.strip() else "") + "".join(lines) + text[at:]


def _last_text(node: Any) -> int:
    """A block's own end lies past the comments that follow it, which belong to the next key."""
    while isinstance(node.value, list) and not node.flow_style:
        last = node.value[-1] if isinstance(node.value[-1], tuple) else [node.value[-1]]
        # An alias lies at its anchor, and an omitted value at whatever follows it.
        written = (part for part in last if part.end_mark.index > part.start_mark.index)
        node = max(written, key=lambda part: part.start_mark.index, default=last[0])
    return node.end_mark.index - 1


def _end_of_line(text: str, index: int) -> int:
    return text.find("\n", index) + 1 or len(text)


def _on_one_line(block: str) -> str:
    [(name, settings)] = _load(block).items()
    return f"{name}: {json.dumps(settings)}"


def _load(text: str) -> Any:
    return YAML(typ="safe").load(text)
