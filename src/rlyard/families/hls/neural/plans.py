"""Between the network's outputs and the keys of the `priority` agent.

A plan has three rows, and a column for each group of twins: a shift of their keys; how far their
keys spread out, in depth-first order; and the logarithm of the price of waiting for one of them.
"""

import numpy as np

from rlyard.families.hls.neural.features import View
from rlyard.families.hls.problem.design import Flow
from rlyard.families.hls.problem.graph import Floats, Ints

OUTPUTS = 5
NEIGHBOURS = 4  # of an operation in its class's queue, with which the warm start compares it
_ROWS = np.eye(3)[[0, 0, 0, 1, 2]]  # the row of the plan that each output adds to


def plan_of(view: View, outputs: Floats) -> Floats:
    parts = (outputs * _terms(view)) @ _ROWS
    return np.stack([np.bincount(view.twins, part) for part in parts.T]) / np.bincount(view.twins)


def through_plan(view: View, gradient: Floats) -> Floats:
    """Carries a gradient from the plan back to the outputs."""
    return (gradient / np.bincount(view.twins)).T[view.twins] @ _ROWS.T * _terms(view)


def keys_and_prices(view: View, plans: Floats) -> tuple[Floats, Floats]:
    """With a plan of zeros the longest tail goes first, and a unit waits just when that shortens
    the longer of two tails. `plans` may have an axis of rollouts after its rows."""
    shifts, spreads, prices = plans[0], plans[1].clip(0), np.exp(plans[2].clip(-20, 20))
    keys = shifts.take(view.twins, -1) + spreads.take(view.twins, -1) * view.turns - view.tails
    return keys, prices.take(view.twins, -1) / view.mean_delay


def decisions(flow: Flow, early: Ints, late: Ints) -> Ints:
    """The pairs of rivals in which the first went ahead though the second was ready too.

    Optima are seldom unique, so an order counts only if it holds both when the exact schedule is
    packed early and when it is packed late.
    """
    ready, queue = np.zeros_like(early), np.lexsort([early, flow.kind])
    np.maximum.at(ready, flow.targets, np.repeat(early + flow.delay, np.diff(flow.first)))
    pairs = np.hstack([[queue[:-k], queue[k:]] for k in range(1, NEIGHBOURS + 1)])
    first, second = pairs
    competed = (flow.kind[first] == flow.kind[second]) & (ready[second] <= early[first])
    return pairs[:, competed & (early[first] < early[second]) & (late[first] < late[second])]


def imitation_gradient(
    view: View, pairs: Ints, outputs: Floats, rng: np.random.Generator
) -> Floats:
    """Of a logistic loss on each decision, for the shifts."""
    plan, (first, second) = plan_of(view, outputs), pairs
    keys, _ = keys_and_prices(view, plan)
    wrongness = (1 + np.tanh(keys[first] - keys[second])) / len(keys)
    gradient = np.zeros_like(plan)
    np.add.at(gradient[0], view.twins[first], wrongness)
    np.subtract.at(gradient[0], view.twins[second], wrongness)
    return through_plan(view, gradient)


def _terms(view: View) -> Floats:
    """What the outputs multiply: some of an operation's slack can go into its key."""
    ones = np.ones(len(view.slacks))
    return np.column_stack([ones, np.arcsinh(view.slacks), view.slacks / 20, ones / 3, ones])
