"""Optimal schedules from CP-SAT."""

from typing import Any

import numpy as np

from rlyard.families.hls.problem.design import Goal, Timed, whole_prices
from rlyard.families.hls.problem.graph import Ints
from rlyard.families.hls.search.allocation import lower_bound
from rlyard.families.hls.search.bounds import unit_bounds

LARGEST_MODEL = 2000  # operations; beyond this, presolving is work that no limit bounds


def solve_exactly(
    problem: Goal, known: Ints, work_limit: float, seconds: float | None = None
) -> tuple[Ints, float]:
    """A schedule no worse than the `known` one, and a lower bound.

    `work_limit` is in CP-SAT's deterministic seconds, so a slow machine gets the same answer.
    """
    bound, cost = lower_bound(problem), problem.cost(known)
    if cost <= bound or work_limit == 0 or len(problem.design) > LARGEST_MODEL:
        return known, bound
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    starts, scale = _build(model, problem, known, bound)
    solver.parameters.num_workers = 1
    solver.parameters.max_deterministic_time = work_limit
    if seconds is not None:
        solver.parameters.max_time_in_seconds = seconds
    status = solver.solve(model)
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return known, bound
    best = min(known, np.array([solver.value(start) for start in starts]), key=problem.cost)
    is_exact = not isinstance(problem, Timed) or whole_prices(problem.design.areas)[2]
    if status == cp_model.OPTIMAL and is_exact:
        return best, problem.cost(best)
    return best, max(bound, round(solver.best_objective_bound / scale, 9))


def _build(model: Any, problem: Goal, known: Ints, bound: float) -> tuple[list[Any], float]:
    """The start variables, and the objective's units to one of the problem's."""
    design = problem.design
    horizon = problem.horizon if isinstance(problem, Timed) else design.latency(known)
    delays, tails, busy = design.delay.tolist(), design.tails.tolist(), design.busy.tolist()
    starts = [
        model.new_int_var(earliest, horizon - tail, "")
        for earliest, tail in zip(design.earliest.tolist(), tails, strict=True)
    ]
    for start, hint in zip(starts, known.tolist(), strict=True):
        model.add_hint(start, hint)
    for source, target in design.graph.edges.tolist():
        model.add(starts[source] + delays[source] <= starts[target])

    scale = 1.0
    if isinstance(problem, Timed):
        ranges = zip(unit_bounds(problem).tolist(), np.bincount(design.kind).tolist(), strict=True)
        units = [model.new_int_var(low, high, "") for low, high in ranges]
        used = np.maximum(design.units(known), unit_bounds(problem))
        for count, hint in zip(units, used.tolist(), strict=True):
            model.add_hint(count, hint)
        prices, scale, _ = whole_prices(design.areas)
        objective = sum(price * count for price, count in zip(prices, units, strict=True))
    else:
        units, objective = problem.units.tolist(), model.new_int_var(int(bound), horizon, "")
        model.add_hint(objective, horizon)
        for start, tail in zip(starts, tails, strict=True):
            model.add(start + tail <= objective)
    model.minimize(objective)

    for k, count in enumerate(units):
        members = np.flatnonzero(design.kind == k).tolist()
        spans = [model.new_fixed_size_interval_var(starts[i], busy[i], "") for i in members]
        model.add_cumulative(spans, [1] * len(spans), count)
    return starts, scale
