"""How many iterations of a loop each edge spans."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rlyard.contract import InputError
from rlyard.families.hls.files.source import Edge
from rlyard.families.hls.problem.graph import components

LONGEST_DISTANCE = 1_000_000
_CAREFUL_ROUNDS = 20  # that take one phi of each cycle; then all that are left are taken at once
_PHI = re.compile(r"(?<![a-z])(select)?phi(?![a-z])|[\u03c6\u03d5]")
_DEPENDENCE = re.compile(r"(?:flow|anti|output) \[([^\]|]*)")  # LLVM's "consistent flow [0 2]!"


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
