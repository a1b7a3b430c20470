"""Short schedules on fixed units, from one pass of a decoder or from many."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlyard.families.hls.problem.design import Design, Flow
from rlyard.families.hls.problem.graph import Floats, Ints
from rlyard.families.hls.search.decoders import list_schedule, serial_schedule, tighten

Decode = Callable[[Flow, Ints, Floats], Ints]  # (flow, units, keys) -> starts
Fit = Callable[[Ints, int], Ints]  # (units, a latency that is short enough) -> starts
MOST_STEPS = 1_500_000  # operations and edges, over all the passes on one allocation
SHAKEN = 40  # operations that one pass of the iterated search moves


class Priorities(NamedTuple):
    """Keys for each direction of time, and the noise that suits them."""

    forward: Floats
    backward: Floats
    noise: float
    decode_forward: Decode = list_schedule
    decode_backward: Decode = list_schedule


def critical_first(design: Design, noise: float = 1.0) -> Priorities:
    """`noise` is in mean delays."""
    tails, heads = design.tails.astype(float), (design.earliest + design.delay).astype(float)
    return Priorities(-tails, -heads, noise * float(design.delay.mean()))


def affordable(design: Design, passes: int) -> int:
    """Fewer passes on a large graph keep the time near-linear."""
    return max(1, min(passes, MOST_STEPS // (len(design) + len(design.graph.edges))))


def two_way(design: Design, units: Ints, priorities: Priorities, enough: int) -> Ints:
    """Decodes the graph and its reverse, and tightens both."""
    forward, backward = design.forward, design.backward
    starts = tighten(
        forward, backward, units, priorities.decode_forward(forward, units, priorities.forward)
    )
    if design.latency(starts) <= enough:
        return starts
    reverse = tighten(
        backward, forward, units, priorities.decode_backward(backward, units, priorities.backward)
    )
    if design.latency(reverse) >= design.latency(starts):
        return starts
    return serial_schedule(forward, units, -1.0 * (reverse + design.delay))


def sampled(
    design: Design,
    units: Ints,
    priorities: Priorities,
    enough: int,
    passes: int,
    rng: np.random.Generator,
) -> Ints:
    """The best of two-way passes. The first has no noise, and the others a random amount."""
    best = two_way(design, units, priorities, enough)
    for _ in range(affordable(design, passes) - 1):
        if design.latency(best) <= enough:
            break
        noise = priorities.noise * rng.random() * rng.standard_normal((2, len(design)))
        noisy = priorities._replace(
            forward=priorities.forward + noise[0], backward=priorities.backward + noise[1]
        )
        best = min(best, two_way(design, units, noisy, enough), key=design.latency)
    return best


def iterated(
    design: Design,
    units: Ints,
    starts: Ints,
    enough: int,
    passes: int,
    rng: np.random.Generator,
    noise: float = 1.0,
) -> Ints:
    """Shakes a stretch of the schedule, tightens it again, and keeps the result if it is no longer.

    Gains in different stretches add up, which they cannot when every pass starts afresh.
    """
    latency, scale = design.latency(starts), float(design.delay.mean())
    for _ in range(affordable(design, passes)):
        if latency <= enough:
            break
        keys = 1.0 * starts
        reach = max(2 * scale, latency * SHAKEN / len(design) / 2)
        shaken = np.flatnonzero(np.abs(keys - rng.uniform(0, latency)) <= reach)
        keys[shaken] += noise * rng.uniform(0.3, 2.5) * scale * rng.standard_normal(len(shaken))
        trial = tighten(
            design.forward, design.backward, units, serial_schedule(design.forward, units, keys)
        )
        if (length := design.latency(trial)) <= latency:
            starts, latency = trial, length
    return starts
