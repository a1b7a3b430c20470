"""Checks and measures routes. It shares no code with anything that builds them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rlyard.contract import InvalidAnswer
from rlyard.families.vrp.problem.instance import (
    EARTH_RADIUS,
    Floats,
    Instance,
    Places,
    Rounding,
    Routes,
)
from rlyard.learn.arrays import as_plain

TOLERANCE = 1e-9  # relative, so that loads of 0.1 and 0.2 fit a capacity of 0.3


@dataclass(frozen=True)
class Violation:
    kind: Literal["missed", "repeated", "overloaded", "late", "forbidden", "fleet"]
    place: int | None = None  # for a forbidden leg, where it leads
    route: int | None = None  # an index into the routes
    excess: float = 0.0  # of load, time or vehicles

    def __str__(self) -> str:
        """Goes on from "routes that"."""
        return {
            "missed": f"miss customer {self.place}",
            "repeated": f"visit customer {self.place} more than once",
            "overloaded": f"overload route {self.route} by {self.excess:g}",
            "late": f"reach place {self.place} late by {self.excess:g}",
            "forbidden": f"take a forbidden leg to place {self.place}",
            "fleet": f"need {self.excess:g} more vehicles than there are",
        }[self.kind]


@dataclass(frozen=True)
class Trip:
    """One route. Each list has an entry for each of `places`."""

    places: list[int]  # the depot, the customers, and the end place unless the route is open
    legs: list[float]  # the distance from the place before
    loads: list[float]  # the demand served so far, this place's included
    arrivals: list[float]
    starts: list[float]  # of service, after any wait
    departures: list[float]

    @property
    def distance(self) -> float:
        return math.fsum(self.legs)

    @property
    def load(self) -> float:
        return self.loads[-1]


@dataclass(frozen=True)
class Check:
    cost: float
    trips: list[Trip]  # one for each route
    violations: list[Violation]

    @property
    def feasible(self) -> bool:
        return not self.violations


def check(instance: Instance, routes: Routes) -> Check:
    """Drives the routes, which hold customers only and are not empty: see `as_routes`."""
    visits = Counter(customer for route in routes for customer in route)
    if strangers := [place for place in visits if place not in instance.customers]:
        raise ValueError(f"{instance.name}: place {strangers[0]} is not a customer")
    violations = [Violation("missed", each) for each in instance.customers if each not in visits]
    violations += [Violation("repeated", each) for each, count in visits.items() if count > 1]
    if instance.vehicles is not None and len(routes) > instance.vehicles:
        violations.append(Violation("fleet", excess=len(routes) - instance.vehicles))
    trips = [_drive(instance, route) for route in routes]
    for index, trip in enumerate(trips):
        if _exceeds(trip.load, instance.capacity):
            violations.append(Violation("overloaded", None, index, trip.load - instance.capacity))
        for place, leg, start in zip(trip.places, trip.legs, trip.starts, strict=True):
            if math.isinf(leg) or math.isinf(start):
                violations.append(Violation("forbidden", place, index))
                break
            closes = math.inf if instance.windows is None else float(instance.windows[place, 1])
            if _exceeds(start, closes, origin=trip.starts[0]):
                violations.append(Violation("late", place, index, start - closes))
    return Check(math.fsum(leg for trip in trips for leg in trip.legs), trips, violations)


def leg_distances(instance: Instance, tails: Places, heads: Places) -> Floats:
    """The distance of each leg. The two arrays are broadcast against each other."""
    if instance.distances is not None:
        return instance.distances[tails, heads]
    assert instance.coordinates is not None
    x, y = instance.coordinates.T
    if instance.metric == "great_circle":
        latitude, longitude = np.radians(x), np.radians(y)
        north, east = latitude[tails] - latitude[heads], longitude[tails] - longitude[heads]
        rings = np.cos(latitude[tails]) * np.cos(latitude[heads])
        haversine = np.sin(north / 2) ** 2 + rings * np.sin(east / 2) ** 2
        exact = 2 * EARTH_RADIUS * np.arcsin(np.sqrt(np.clip(haversine, 0, 1)))
    else:
        exact = np.sqrt((x[tails] - x[heads]) ** 2 + (y[tails] - y[heads]) ** 2)
    return rounded(exact, instance.rounding, instance.steps_a_unit)


def rounded(lengths: Floats, rounding: Rounding, steps_a_unit: int, slack: float = 0.0) -> Floats:
    """A length within `slack` steps of a whole step counts as on it."""
    if rounding == "none":
        return lengths
    steps = steps_a_unit * lengths
    if rounding == "ceil":
        return np.ceil(steps - slack) / steps_a_unit + 0.0  # which turns -0 into 0
    return np.floor(steps + (0.5 if rounding == "nearest" else slack)) / steps_a_unit


def leg_durations(instance: Instance, tails: Places, heads: Places) -> Floats:
    if instance.durations is not None:
        return instance.durations[tails, heads]
    return leg_distances(instance, tails, heads) / instance.speed


def as_routes(answer: Any, instance: Instance) -> Routes:
    """A solver's lists, arrays or tensors as routes, less the empty ones."""
    routes = [[as_plain(stop) for stop in _listed(route)] for route in _listed(answer)]
    for stop in (stop for route in routes for stop in route):
        if type(stop) is not int:
            raise InvalidAnswer(f"returned a route with {stop!r:.40}, which is not an integer")
        if stop not in instance.customers:
            raise InvalidAnswer(
                f"returned a route with place {stop};"
                f" list only customers, which are 1 to {len(instance.customers)}"
            )
    return [route for route in routes if route]


def feasible_cost(instance: Instance, routes: Routes) -> float:
    """The cost of routes that break no rule."""
    checked = check(instance, routes)
    if not checked.feasible:
        raise InvalidAnswer(f"returned routes that {checked.violations[0]}")
    return checked.cost


def _drive(instance: Instance, route: list[int]) -> Trip:
    places = [0, *route, *([] if instance.end is None else [instance.end])]
    tails, heads = np.array(places[:-1], dtype=int), np.array(places[1:], dtype=int)
    legs = [0.0, *leg_distances(instance, tails, heads).tolist()]
    durations = [0.0, *leg_durations(instance, tails, heads).tolist()]
    trip = Trip(places, legs, [], [], [], [])
    load, clock = 0.0, 0.0 if instance.windows is None else float(instance.windows[0, 0])
    for step, (place, duration) in enumerate(zip(places, durations, strict=True)):
        clock += duration
        trip.arrivals.append(clock)
        if step <= len(route) and instance.windows is not None:
            clock = max(clock, float(instance.windows[place, 0]))
        trip.starts.append(clock)
        if step <= len(route) and instance.service is not None:
            clock += float(instance.service[place])
        trip.departures.append(clock)
        if 1 <= step <= len(route):
            load += float(instance.demands[place])
        trip.loads.append(load)
    return trip


def _exceeds(value: float, limit: float, origin: float = 0.0) -> bool:
    """Times count from the depot's opening, or a timestamp's tolerance would be seconds."""
    return value > limit + TOLERANCE * abs(limit - origin) + 1e-14 * abs(limit)


def _listed(value: Any) -> Sequence[Any]:
    items = as_plain(value)
    if not isinstance(items, Sequence) or isinstance(items, str | bytes):
        raise InvalidAnswer(f"returned {items!r:.40} in place of a list of routes or of customers")
    return items
