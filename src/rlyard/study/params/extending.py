"""Resolves `extends: PARENT` in a method's block, so that all else sees plain blocks."""

from copy import deepcopy
from typing import Any

from rlyard.contract import InputError, suggestion
from rlyard.study.base.layout import METHOD_GROUPS, PARAMS

Block = dict[str, Any]
EXTENDS = "extends"


def resolve_parents(params: Block) -> Block:
    """Gives each child its parent's settings, and lists the two under `comparisons`.

    A block of the wrong shape passes as it is, for the outline to refuse.
    """
    resolved = deepcopy(params)
    for name, family in params.items():
        if not isinstance(family, dict):
            continue
        for group in METHOD_GROUPS:
            methods = family.get(group)
            for child, block in methods.items() if isinstance(methods, dict) else ():
                if not (isinstance(block, dict) and EXTENDS in block):
                    continue
                settings = _settings(name, family, group, [child])
                # New dicts, since a YAML alias may share the old ones with another family.
                own = resolved[name] | {group: resolved[name][group] | {child: deepcopy(settings)}}
                if isinstance(pairs := own.get("comparisons", []), list):
                    own["comparisons"] = [*pairs, [child, block[EXTENDS]]]
                resolved[name] = own
    return resolved


def _settings(name: str, family: Block, group: str, line: list[str]) -> Block:
    """Of the last method in `line`, which runs from a child through its ancestors."""
    block: Block = dict(family[group][line[-1]])
    if EXTENDS not in block:
        return block
    parent = block.pop(EXTENDS)
    if fault := _fault(family, group, line, parent):
        raise InputError(f"{PARAMS}: {name}.{group}.{line[-1]}.{EXTENDS}: {fault}")
    return _merged(_settings(name, family, group, [*line, parent]), block)


def _fault(family: Block, group: str, line: list[str], parent: Any) -> str:
    [other] = set(METHOD_GROUPS) - {group}
    if not isinstance(parent, str):
        return f"should be the name of one of the {group} (got {parent!r})"
    if parent in line:
        circle = [*line[line.index(parent) :], parent]
        return f"goes in a circle: {' extends '.join(circle)}"
    if parent in family[group]:
        return "" if isinstance(family[group][parent], dict) else f"{parent} has no settings"
    if isinstance(family.get(other), dict) and parent in family[other]:
        return f"{parent} is one of the {other}, and {group} can extend only {group}"
    known = [str(method) for method in family[group] if method != line[-1]]
    return f"no {group.removesuffix('s')} is {parent}; {suggestion(parent, known)}"


def _merged(parent: Block, child: Block) -> Block:
    """An empty inner block clears the parent's: to merge it would change nothing, unnoticed."""
    return parent | {
        key: _merged(parent[key], value)
        if value and isinstance(value, dict) and isinstance(parent.get(key), dict)
        else value
        for key, value in child.items()
    }
