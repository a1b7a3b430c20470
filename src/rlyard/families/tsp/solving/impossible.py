"""Says why no route avoids the forbidden legs."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, maximum_bipartite_matching

from rlyard.contract import InputError
from rlyard.families.tsp.files.tsplib import NamedInstance
from rlyard.families.tsp.problem.instance import Tour
from rlyard.families.tsp.solving.ends import Ends


def refuse_hopeless(problem: NamedInstance, ends: Ends) -> None:
    """Before a search, where a short proof shows that it would be in vain."""
    instance = problem.instance
    if instance.has_coordinates or len(instance) < 2 or np.isfinite(instance.data).all():
        return
    if cause := _proof(problem, ends):
        raise _no_route(problem, ends, f": {cause}")


def failure(problem: NamedInstance, ends: Ends, order: Tour, is_proven: bool) -> InputError:
    """After a search whose best route takes a forbidden leg."""
    if is_proven:
        return _no_route(problem, ends, "; every order was ruled out")
    legs = list(zip(order, np.roll(order, -1), strict=True))[: len(order) - ends.is_open]
    barred = [leg for leg in legs if problem.instance.data[leg] == np.inf]
    tail, head = (_called(problem, row) for row in barred[0])
    return InputError(
        f"{problem.source}: no route was found that avoids the forbidden legs: the best takes"
        f" {len(barred)}, such as {tail} to {head}. There may be none, or a longer search"
        " (--seconds) may find one"
    )


def _proof(problem: NamedInstance, ends: Ends) -> str | None:
    size = len(problem.instance)
    allowed = np.isfinite(problem.instance.data)
    np.fill_diagonal(allowed, False)
    groups, group = connected_components(csr_array(allowed), connection="weak")
    if groups > 1:
        apart = _called(problem, int((group != group[0]).argmax()))
        return f"no allowed legs link {_called(problem, 0)} with {apart}"
    if ends.is_open:  # one more stop, between the end and the start, closes the route
        allowed = np.pad(allowed, (0, 1))
        allowed[size, :size] = True if ends.start is None else np.arange(size) == ends.start
        allowed[:size, size] = True if ends.end is None else np.arange(size) == ends.end
        if ends.start is not None:
            allowed[:size, ends.start] = False
        if ends.end is not None:
            allowed[ends.end, :size] = False
    for axis, way in ((0, "to"), (1, "on from")):
        for row in np.flatnonzero(allowed.sum(axis=axis)[:size] == 0).tolist():
            return f"no allowed leg leads {way} {_called(problem, row)}"
    if len(allowed) > 2:
        for row in np.flatnonzero((allowed | allowed.T).sum(axis=1)[:size] < 2).tolist():
            return f"{_called(problem, row)} has only one neighbour, so it is a dead end"
    graph = csr_array(allowed)
    groups, group = connected_components(graph, connection="strong")
    if groups > 1:
        apart = _called(problem, int((group != group[0]).argmax()))
        return f"the allowed legs do not lead both ways between {_called(problem, 0)} and {apart}"
    if (maximum_bipartite_matching(graph) < 0).any():
        return "too many cities can only be left towards the same few"
    return None


def _no_route(problem: NamedInstance, ends: Ends, cause: str) -> InputError:
    kind = "route" if ends.is_open else "closed route"
    span = "".join(
        f" {word} {_called(problem, row)}"
        for word, row in (("from", ends.start), ("to", ends.end))
        if ends.is_open and row is not None
    )
    return InputError(f"{problem.source}: no {kind}{span} avoids the forbidden legs{cause}")


def _called(problem: NamedInstance, row: int) -> str:
    return f"{problem.ids[row]!r:.60}"
