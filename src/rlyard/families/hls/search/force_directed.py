"""Force-directed scheduling (Paulin and Knight, 1989)."""

import numpy as np
from numba import njit

from rlyard.families.hls.problem.design import Flow, Goal, Timed
from rlyard.families.hls.problem.graph import Floats, Ints


def force_directed(problem: Goal) -> Ints:
    assert isinstance(problem, Timed)
    design = problem.design
    windows = design.earliest.copy(), problem.latest
    cycles = problem.horizon + design.overhang
    return _fix_all(design.forward, design.backward, *windows, design.areas, cycles)


@njit(cache=True)
def _fix_all(
    forward: Flow, backward: Flow, earliest: Ints, latest: Ints, areas: Floats, horizon: int
) -> Ints:
    kind, delay, size = forward.kind, forward.delay, len(earliest)
    while True:
        sums = _running_costs(forward, earliest, latest, areas, horizon)
        least, chosen, chosen_start = np.inf, -1, 0
        for i in range(size):
            for start in range(earliest[i], latest[i] + 1 if latest[i] > earliest[i] else 0):
                force = _change(sums[kind[i]], earliest[i], latest[i], start, start)
                for j in forward.targets[forward.first[i] : forward.first[i + 1]]:
                    if start + delay[i] > earliest[j]:
                        force += _change(
                            sums[kind[j]], earliest[j], latest[j], start + delay[i], latest[j]
                        )
                for j in backward.targets[backward.first[i] : backward.first[i + 1]]:
                    if start - delay[j] < latest[j]:
                        force += _change(
                            sums[kind[j]], earliest[j], latest[j], earliest[j], start - delay[j]
                        )
                if force < least - 1e-9:
                    least, chosen, chosen_start = force, i, start
        if chosen < 0:
            return earliest

        earliest[chosen] = latest[chosen] = chosen_start
        for i in range(chosen, size):
            for j in forward.targets[forward.first[i] : forward.first[i + 1]]:
                earliest[j] = max(earliest[j], earliest[i] + delay[i])
        for i in range(chosen, -1, -1):
            for j in backward.targets[backward.first[i] : backward.first[i + 1]]:
                latest[j] = min(latest[j], latest[i] - delay[j])


@njit(cache=True)
def _running_costs(flow: Flow, earliest: Ints, latest: Ints, areas: Floats, horizon: int) -> Floats:
    """A start costs the expected load in its cycles. [k, t] sums the starts before t."""
    loads, busy = np.zeros((len(areas), horizon + 1)), np.ones(len(areas), np.int64)
    for i in range(len(earliest)):
        k, share = flow.kind[i], 1 / (latest[i] - earliest[i] + 1)
        busy[k] = flow.busy[i]
        for cycle in range(busy[k]):
            loads[k, earliest[i] + cycle] += share
            loads[k, latest[i] + cycle + 1] -= share
    sums = np.zeros((len(areas), horizon + 1))
    for k in range(len(areas)):
        for cycle in range(horizon):
            loads[k, cycle + 1] += loads[k, cycle]
        for start in range(horizon):
            sums[k, start + 1] = sums[k, start]
            for cycle in range(start, min(start + busy[k], horizon)):
                sums[k, start + 1] += areas[k] * loads[k, cycle]
    return sums


@njit(cache=True)
def _change(sums: Floats, low: int, high: int, new_low: int, new_high: int) -> float:
    """In a window's mean cost, as it narrows."""
    before = (sums[high + 1] - sums[low]) / (high - low + 1)
    return (sums[new_high + 1] - sums[new_low]) / (new_high - new_low + 1) - before
