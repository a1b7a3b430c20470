"""Entropy-directed scheduling (Shen, Chen and Xiao), in its refined form."""

import numpy as np
from numba import njit

from rlyard.families.hls.problem.design import Flow, Goal, Timed
from rlyard.families.hls.problem.graph import Ints


def entropy_directed(problem: Goal) -> Ints:
    assert isinstance(problem, Timed)
    design, latest = problem.design, problem.latest
    cycles = problem.horizon + design.overhang
    levels = -(-np.bincount(design.kind, design.busy).astype(np.int64) // cycles)
    loads = np.zeros((len(levels), cycles + 1), dtype=np.int64)
    order = np.lexsort([latest, latest > design.earliest])  # those with no slack, then by urgency
    starts = _fill(design.forward, order, design.earliest.copy(), latest, levels, loads)
    _smooth(design.forward, design.backward, starts, loads, problem.horizon)
    return starts


@njit(cache=True)
def _fill(flow: Flow, order: Ints, starts: Ints, latest: Ints, levels: Ints, loads: Ints) -> Ints:
    """Each takes the first start that stays within its class's level, or else the emptiest."""
    for i in order:
        k, lowest = flow.kind[i], len(order) + 1
        for start in range(starts[i], latest[i] + 1):
            height = 0
            for cycle in range(start, start + flow.busy[i]):
                height = max(height, loads[k, cycle] + 1)
            if height < lowest:
                lowest, starts[i] = height, start
            if height <= levels[k]:
                break
        levels[k] = max(levels[k], lowest)
        for cycle in range(starts[i], starts[i] + flow.busy[i]):
            loads[k, cycle] += 1
        for j in flow.targets[flow.first[i] : flow.first[i + 1]]:
            starts[j] = max(starts[j], starts[i] + flow.delay[i])
    return starts


@njit(cache=True)
def _smooth(forward: Flow, backward: Flow, starts: Ints, loads: Ints, horizon: int) -> None:
    """Moves operations by one cycle while that raises the entropy of the load.

    It does so just when the cycle that is left holds at least two more than the one entered.
    """
    moved = True
    while moved:
        moved = False
        for i in range(len(starts)):
            low, high, k = 0, horizon - forward.delay[i], forward.kind[i]
            for j in backward.targets[backward.first[i] : backward.first[i + 1]]:
                low = max(low, starts[j] + forward.delay[j])
            for j in forward.targets[forward.first[i] : forward.first[i + 1]]:
                high = min(high, starts[j] - forward.delay[i])
            for step in (1, -1):
                start, end = starts[i], starts[i] + forward.busy[i] - 1
                left, entered = (start, end + 1) if step > 0 else (end, start - 1)
                if low <= start + step <= high and loads[k, left] >= loads[k, entered] + 2:
                    loads[k, left] -= 1
                    loads[k, entered] += 1
                    starts[i], moved = start + step, True
