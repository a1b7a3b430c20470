"""Checks and measures tours. It shares no code with anything that builds them."""

import math

import numpy as np

from rlyard.families.tsp.problem.instance import Floats, Instance, Tour


def tour_length(instance: Instance, tour: Tour) -> float:
    """The length of a closed tour. Raises a ValueError unless it visits each city once."""
    if not np.array_equal(np.sort(tour), np.arange(len(instance))):
        raise ValueError(f"{instance.name}: the tour does not visit each city exactly once")
    if len(tour) == 1:
        return 0.0
    return math.fsum(_edge_lengths(instance, tour, np.roll(tour, -1)))


def _edge_lengths(instance: Instance, tails: Tour, heads: Tour) -> Floats:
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
        case "ATT":
            return np.ceil(np.sqrt((dx * dx + dy * dy) / 10))
    return np.hypot(dx, dy)
