"""One-way costs as a symmetric problem of twice the size (Jonker and Volgenant, 1983)."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from rlyard.families.tsp.problem.instance import Floats, Tour
from rlyard.families.tsp.search.kernels import FIXED, MOST_CANDIDATES, ONE_WAY, Array, Space

LARGEST_ASSIGNMENT = 1000  # its time grows with the cube of the size, and cannot be cut short


def one_way_space(costs: Floats) -> Space:
    """For finite costs. They are lowered by a price on leaving and on reaching each stop, which
    changes all tours alike, and leaves the legs that good tours use near zero."""
    size = len(costs)
    reduced = np.array(costs, dtype=np.float64, order="C")
    np.fill_diagonal(reduced, 0)
    tolerance = 1e-13 * float(np.abs(reduced).max())
    np.fill_diagonal(reduced, np.inf)
    reduced -= reduced.min(axis=1, keepdims=True)
    reduced -= reduced.min(axis=0)
    following = _reduce_by_assignment(reduced, tolerance) if size <= LARGEST_ASSIGNMENT else None

    count = min(MOST_CANDIDATES, size - 1)
    near, lengths = np.empty((2 * size, count), dtype=np.int32), np.empty((2 * size, count))
    sources, lengths[0::2] = _cheapest(
        reduced.T, count, None if following is None else following.argsort()
    )
    targets, lengths[1::2] = _cheapest(reduced, count, following)
    near[0::2], near[1::2] = 2 * sources + 1, 2 * targets
    np.fill_diagonal(reduced, FIXED)
    return Space(ONE_WAY, reduced, np.zeros(2 * size), near, lengths, tolerance)


def as_cities(stops: Tour) -> Tour:
    return np.stack([2 * stops, 2 * stops + 1], axis=1).ravel()


def as_stops(cities: Tour) -> Tour:
    """The search may have turned the whole tour round."""
    cities = np.roll(cities, -int(cities.argmin()))
    stops: Tour = cities[cities % 2 == 0] // 2
    return stops if cities[1] == 1 else stops[::-1]


def _reduce_by_assignment(costs: Floats, tolerance: float) -> Tour:
    """Gives each stop its own next one at the least cost, and makes those legs cost zero."""
    stops, following = linear_sum_assignment(costs)
    costs -= costs[stops, following][:, None]
    prices, changed = np.zeros(len(costs)), stops
    for _ in stops:  # Bellman and Ford's shortest paths
        lower = (costs[changed] + prices[following[changed], None]).min(axis=0)
        changed = np.flatnonzero((lower < prices - tolerance)[following])
        prices = np.minimum(prices, lower)
        if not len(changed):
            break
    costs += prices[following, None]
    costs -= prices
    return np.asarray(following)


def _cheapest(costs: Floats, count: int, favourites: Tour | None) -> tuple[Array, Floats]:
    """Each row's cheapest columns. A tie goes to its favourite, and then by lot, or else all
    stops with equal costs would list the same few."""
    generator, size = np.random.default_rng(0), len(costs)
    columns = np.empty((size, count), dtype=np.int64)
    for stop, row in enumerate(costs):
        cheap = np.flatnonzero(row <= np.partition(row, count - 1)[count - 1])
        lots = generator.random(len(cheap))
        if favourites is not None:
            lots[cheap == favourites[stop]] = -1
        columns[stop] = cheap[np.lexsort((lots, row[cheap]))[:count]]
    return columns, np.take_along_axis(costs, columns, axis=1)
