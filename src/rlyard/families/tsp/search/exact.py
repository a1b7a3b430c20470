"""Optimal tours from CP-SAT, on the few edges that the Held-Karp bound cannot rule out."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from rlyard.families.tsp.problem.instance import Floats, Instance, Tour
from rlyard.families.tsp.search.iterated import local_search
from rlyard.families.tsp.search.space import distance_matrix

RESOLUTION = 1e7  # CP-SAT needs whole numbers: the longest edge of a real-valued instance
_LARGEST_PROOF = 500  # beyond this, building the model is work that no limit bounds


def solve_exactly(instance: Instance, work_limit: float) -> tuple[Tour, bool]:
    """The best tour found, and whether it is proven optimal.

    `work_limit` is in CP-SAT's deterministic seconds, so a slow machine gets the same answer.
    """
    size = len(instance)
    tour = local_search(instance, kicks=20 * size, seed=0)
    if size < 4 or work_limit == 0 or size > _LARGEST_PROOF:
        return tour, size < 4
    costs = distance_matrix(instance)
    if not np.array_equal(costs, costs.round()):
        costs = (costs * RESOLUTION / costs.max()).round()
    known = costs[tour, np.roll(tour, -1)].sum()
    possible = _bounds_by_edge(costs, known) < known + 0.5
    return _solve_circuit(costs.astype(np.int64), possible, tour, work_limit)


def _solve_circuit(
    costs: NDArray[Any], possible: NDArray[Any], hint: Tour, work_limit: float
) -> tuple[Tour, bool]:
    from ortools.sat.python import cp_model

    size, model = len(costs), cp_model.CpModel()
    arcs = {
        (a, b): model.new_bool_var("")
        for a, b in np.argwhere(possible | possible.T).tolist()
        if a != b
    }
    model.add_circuit([(a, b, used) for (a, b), used in arcs.items()])
    prices = [int(costs[arc]) for arc in arcs]
    model.minimize(cp_model.LinearExpr.weighted_sum(list(arcs.values()), prices))
    hinted = set(zip(hint.tolist(), np.roll(hint, -1).tolist(), strict=True))
    for arc, used in arcs.items():
        model.add_hint(used, arc in hinted)

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 2  # adds the subtour cuts
    solver.parameters.max_deterministic_time = work_limit
    status = solver.solve(model)
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return hint, False
    if round(solver.objective_value) > costs[hint, np.roll(hint, -1)].sum():
        return hint, False
    successor = {a: b for (a, b), used in arcs.items() if solver.value(used)}
    tour = [0]
    while len(tour) < size:
        tour.append(successor[tour[-1]])
    return np.array(tour), status == cp_model.OPTIMAL


def _bounds_by_edge(costs: Floats, known: float) -> Floats:
    """A lower bound on the tours that use each edge (Held and Karp, 1971).

    Any penalties give valid bounds. Subgradient steps look for those that give high ones.
    """
    size = len(costs)
    penalties = best_penalties = np.zeros(size)
    best, pace, stalled, direction = -np.inf, 1.0, 0, np.zeros(size)
    for _ in range(30 * size):
        bound, degrees, _, _ = _one_tree(costs, penalties)
        if bound > best:
            best, best_penalties, stalled = bound, penalties, 0
        elif (stalled := stalled + 1) == 30:
            pace, stalled = pace / 2, 0
        excess = degrees - 2.0
        if not excess.any() or pace < 1e-3:
            break
        direction = excess + 0.5 * direction
        penalties = penalties + pace * (known - bound) / (excess @ excess) * direction

    # Forcing an edge into the tree pushes out the dearest edge on the cycle that it closes.
    bound, _, parents, joined = _one_tree(costs, best_penalties)
    priced = costs + best_penalties + best_penalties[:, None]
    pushed_out = np.full((size, size), -np.inf)
    for count, city in enumerate(joined[1:], start=1):
        earlier, parent = joined[:count], parents[city]
        dearest = np.maximum(pushed_out[parent, earlier], priced[city, parent])
        pushed_out[city, earlier] = pushed_out[earlier, city] = dearest
    pushed_out[0, :] = pushed_out[:, 0] = np.sort(priced[0, 1:])[1]
    return bound + priced - pushed_out


@njit(cache=True)
def _one_tree(costs: Floats, penalties: Floats) -> tuple[float, Tour, Tour, Tour]:
    """A least spanning tree on cities 1 and up, plus city 0's two cheapest edges.

    Returns its bound, each city's degree and parent, and the order in which they joined.
    """
    size = len(costs)
    degrees, parents = np.zeros(size, np.int64), np.zeros(size, np.int64)
    joined, reach = np.arange(1, size), np.full(size, np.inf)
    total = 0.0
    for count in range(1, size - 1):
        newest, pick = joined[count - 1], count
        for slot in range(count, size - 1):
            city = joined[slot]
            price = costs[newest, city] + penalties[newest] + penalties[city]
            if price < reach[city]:
                reach[city], parents[city] = price, newest
            if reach[city] < reach[joined[pick]]:
                pick = slot
        joined[count], joined[pick] = joined[pick], joined[count]
        total += reach[joined[count]]
        degrees[joined[count]] += 1
        degrees[parents[joined[count]]] += 1
    taken = 0
    for _ in range(2):
        cheapest, pick = np.inf, 0
        for city in range(1, size):
            if city != taken and costs[0, city] + penalties[city] < cheapest:
                cheapest, pick = costs[0, city] + penalties[city], city
        total, taken = total + cheapest + penalties[0], pick
        degrees[0] += 1
        degrees[pick] += 1
    return total - 2 * penalties.sum(), degrees, parents, joined
