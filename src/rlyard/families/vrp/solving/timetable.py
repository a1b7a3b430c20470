"""The times at which a route's vehicle should arrive and leave."""

from dataclasses import replace
from itertools import accumulate

from rlyard.families.vrp.files.problem import Problem
from rlyard.families.vrp.problem.checker import Trip


def as_driven(problem: Problem, trip: Trip) -> Trip:
    """A vehicle leaves when the depot opens. If that has no opening time, then not at midnight,
    but as much later as it would first have to wait, so far as it stays in time."""
    windows = problem.instance.windows
    if windows is None or not problem.stops.has_clock or windows[0, 0] > 0:
        return trip
    waits = [start - arrival for start, arrival in zip(trip.starts, trip.arrivals, strict=True)]
    first = next((step for step, wait in enumerate(waits) if wait > 0), None)
    if first is None:
        return trip
    slack = (windows[trip.places[step], 1] - trip.starts[step] for step in range(first))
    delay = float(min(waits[first], *slack))
    after = [max(delay - waited, 0) for waited in accumulate(waits)]

    def later(times: list[float], delays: list[float]) -> list[float]:
        return [time + delay for time, delay in zip(times, delays, strict=True)]

    return replace(
        trip,
        arrivals=later(trip.arrivals, [delay, *after[:-1]]),
        starts=later(trip.starts, after),
        departures=later(trip.departures, after),
    )
