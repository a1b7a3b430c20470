"""List scheduling for either kind of problem, from a single pass to a search."""

import numpy as np

from rlyard.families.hls.problem.design import Goal
from rlyard.families.hls.problem.graph import Floats, Ints
from rlyard.families.hls.search.allocation import improve, solve
from rlyard.families.hls.search.decoders import list_schedule
from rlyard.families.hls.search.passes import critical_first, iterated, sampled, two_way

SAMPLED_SHARE = 0.2  # of the iterated search's passes, which find it a start


def plain_list(problem: Goal) -> Ints:
    return keyed_list(problem, critical_first(problem.design).forward)


def keyed_list(problem: Goal, keys: Floats) -> Ints:
    """A lower key goes first."""
    return solve(problem, lambda units, _: list_schedule(problem.design.forward, units, keys))


def two_way_list(problem: Goal) -> Ints:
    design, priorities = problem.design, critical_first(problem.design)
    return solve(problem, lambda units, enough: two_way(design, units, priorities, enough))


def sampled_list(problem: Goal, passes: int, rng: np.random.Generator, noise: float = 1.0) -> Ints:
    design, priorities = problem.design, critical_first(problem.design, noise)

    def fit(units: Ints, enough: int) -> Ints:
        return sampled(design, units, priorities, enough, passes, rng)

    return improve(problem, two_way_list(problem), fit)


def iterated_list(
    problem: Goal,
    passes: int,
    rng: np.random.Generator,
    known: Ints | None = None,
    noise: float = 1.0,
) -> Ints:
    """Goes on from the `known` schedule, on any allocation that it fits."""
    design, priorities = problem.design, critical_first(problem.design, noise)
    first = max(1, round(SAMPLED_SHARE * passes))

    def fit(units: Ints, enough: int) -> Ints:
        if known is not None and (design.units(known) <= units).all():
            starts = known
        else:
            starts = sampled(design, units, priorities, enough, first, rng)
        # A pass in one direction costs half as much.
        return iterated(design, units, starts, enough, 2 * (passes - first), rng, noise)

    return improve(problem, two_way_list(problem) if known is None else known, fit)
