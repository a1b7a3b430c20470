"""Independent truth and shared makers for the TSP tests."""

import itertools
import math

import numpy as np
from hypothesis import strategies as st

from rlyard.families.tsp.problem.instance import Instance


def plain_length(points, tour):
    cities = [points[int(city)] for city in tour]
    return sum(math.dist(a, b) for a, b in zip(cities, [*cities[1:], cities[0]], strict=True))


def held_karp(distance, size):
    """The optimal length, by dynamic programming over subsets."""
    best = {(frozenset([k]), k): distance(0, k) for k in range(1, size)}
    for count in range(2, size):
        for subset in map(frozenset, itertools.combinations(range(1, size), count)):
            for last in subset:
                rest = subset - {last}
                best[subset, last] = min(best[rest, k] + distance(k, last) for k in rest)
    everyone = frozenset(range(1, size))
    return min(best[everyone, k] + distance(k, 0) for k in everyone)


def optimum(points):
    return held_karp(lambda a, b: math.dist(points[a], points[b]), len(points))


def random_instance(size, seed=0):
    return Instance("random", "euclidean", np.random.default_rng(seed).random((size, 2)))


@st.composite
def awkward_instances(draw, most=60):
    """Any rule, on grids coarse enough to give ties, lines and coincident points."""
    size, generator = draw(st.integers(1, most)), np.random.default_rng(draw(st.integers(0, 999)))
    rule = draw(
        st.sampled_from(
            ["euclidean", "great_circle", "EUC_2D", "CEIL_2D", "ATT", "GEO", "EXPLICIT"]
        )
    )
    if rule == "EXPLICIT":
        upper = np.triu(generator.integers(0, draw(st.sampled_from([1, 3, 1000])), (size, size)), 1)
        return Instance("awkward", rule, (upper + upper.T).astype(float))
    grid = [draw(st.sampled_from([1, 3, 80])) for _ in range(2)]
    return Instance("awkward", rule, generator.integers(0, grid, (size, 2)).astype(float))
