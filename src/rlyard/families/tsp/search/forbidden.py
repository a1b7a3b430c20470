"""Forbidden legs: a price that keeps the search off them, and proofs that no tour avoids them."""

import math
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, maximum_bipartite_matching

from rlyard.families.tsp.problem.instance import Floats, Tour
from rlyard.families.tsp.search.kernels import Array
from rlyard.families.tsp.search.space import tamed

PROOF_WORK = 5.0  # CP-SAT's deterministic seconds
MOST_PROOF_LEGS = 50_000


def priced(costs: Floats) -> Floats:
    """Finite costs, by which any tour without a forbidden leg beats any tour with one."""
    is_allowed = np.isfinite(costs)
    if is_allowed.all():
        return tamed(costs)
    finite = tamed(np.where(is_allowed, costs, 0))
    finite[~is_allowed] = (len(costs) + 1) * (np.ptp(finite) or 1)
    return finite


def is_plainly_impossible(costs: Floats) -> bool:
    """A tour leads from every stop to every other, and gives each stop its own next one."""
    if np.isfinite(costs).all():
        return False
    graph = csr_array(_allowed(costs))
    if connected_components(graph, connection="strong")[0] > 1:
        return True
    return bool((maximum_bipartite_matching(graph) < 0).any())


def any_allowed_tour(costs: Floats, deadline: float) -> tuple[Tour | None, bool]:
    """A tour of allowed legs if CP-SAT finds one, and whether it proved that none exists."""
    legs = np.argwhere(_allowed(costs))
    if len(legs) > MOST_PROOF_LEGS:
        return None, False
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    arcs = [(a, b, model.new_bool_var("")) for a, b in legs.tolist()]
    model.add_circuit(arcs)
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 2  # adds the subtour cuts
    solver.parameters.catch_sigint_signal = False  # it would take Python's handler away for good
    if deadline == math.inf:
        solver.parameters.max_deterministic_time = PROOF_WORK
    else:
        solver.parameters.max_time_in_seconds = max(0.0, deadline - time.monotonic())
    with ThreadPoolExecutor(1) as pool:  # so that this thread is free to hear Ctrl-C
        try:
            status = pool.submit(solver.solve, model).result()
        finally:
            solver.stop_search()
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return None, status == cp_model.INFEASIBLE
    following, tour = {a: b for a, b, used in arcs if solver.value(used)}, [0]
    while len(tour) < len(costs):
        tour.append(following[tour[-1]])
    return np.array(tour), False


def _allowed(costs: Floats) -> Array:
    allowed: Array = np.isfinite(costs)
    np.fill_diagonal(allowed, False)
    return allowed
