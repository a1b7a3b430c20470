"""Checks and measures tours. It shares no code with anything that builds them."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlyard.contract import InvalidAnswer
from rlyard.families.tsp.problem.instance import Floats, Instance, Tour
from rlyard.learn.arrays import as_plain


def as_tour(answer: Any, size: int) -> Tour:
    """A solver's list, array or tensor as a tour, or else the rule that it breaks."""
    cities = as_plain(answer)
    if not isinstance(cities, Sequence) or isinstance(cities, str | bytes):
        raise InvalidAnswer(f"returned {cities!r:.40} in place of a tour")
    cities = [as_plain(city) for city in cities]
    for city in cities:
        if type(city) is not int:
            raise InvalidAnswer(f"returned a tour with {city!r:.40}, which is not an integer")
        if not 0 <= city < size:
            raise InvalidAnswer(f"returned a tour with city {city}; the cities are 0 to {size - 1}")
    if len(cities) != size:
        hint = "; do not repeat the first" * (len(cities) == size + 1 and cities[0] == cities[-1])
        raise InvalidAnswer(f"returned a tour of {len(cities)} cities, not {size}{hint}")
    if len(set(cities)) < size:
        city, visits = Counter(cities).most_common(1)[0]
        raise InvalidAnswer(f"returned a tour that visits city {city} {visits} times")
    return np.array(cities)


def tour_length(instance: Instance, tour: Tour) -> float:
    """The length of a closed tour. Raises a ValueError unless it visits each city once."""
    if not np.array_equal(np.sort(tour), np.arange(len(instance))):
        raise ValueError(f"{instance.name}: the tour does not visit each city exactly once")
    if len(tour) == 1:
        return 0.0
    return math.fsum(edge_lengths(instance, tour, np.roll(tour, -1)))


def edge_lengths(instance: Instance, tails: Tour, heads: Tour) -> Floats:
    """TSPLIB 95, section 2: each edge is rounded on its own, in double precision."""
    if instance.rule == "EXPLICIT":
        return instance.data[tails, heads]
    if instance.is_geographic:
        latitude, longitude = instance.radians().T
        north, east = latitude[tails] - latitude[heads], longitude[tails] - longitude[heads]
        if instance.rule == "GEO":
            a, b, c = np.cos(east), np.cos(north), np.cos(latitude[tails] + latitude[heads])
            angle = np.arccos(np.clip(((1 + a) * b - (1 - a) * c) / 2, -1, 1))
            return np.floor(6378.388 * angle + 1)
        rings = np.cos(latitude[tails]) * np.cos(latitude[heads])
        haversine = np.sin(north / 2) ** 2 + rings * np.sin(east / 2) ** 2
        return 2 * 6371.0088 * np.arcsin(np.sqrt(np.clip(haversine, 0, 1)))  # the mean radius, km
    dx, dy = (instance.data[tails] - instance.data[heads]).T
    match instance.rule:
        case "EUC_2D":
            return np.floor(np.sqrt(dx * dx + dy * dy) + 0.5)
        case "CEIL_2D":
            return np.ceil(np.sqrt(dx * dx + dy * dy))
        case "FLOOR_2D":
            return np.floor(np.sqrt(dx * dx + dy * dy))
        case "ATT":
            return np.ceil(np.sqrt((dx * dx + dy * dy) / 10))
    return np.hypot(dx, dy)
