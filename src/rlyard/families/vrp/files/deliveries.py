"""Makes an instance of a file's stops and a user's options, with the depot first."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

import numpy as np
from numpy.typing import NDArray

from rlyard.contract import InputError
from rlyard.families.vrp.files.stops import Id, Stops
from rlyard.families.vrp.files.times import as_clock
from rlyard.families.vrp.problem.checker import rounded
from rlyard.families.vrp.problem.instance import Ending, Floats, Instance, Rounding
from rlyard.files.tables.values import InvalidRow, check_degrees, look_like_degrees
from rlyard.files.tsplib import LARGEST_NUMBER, UnsupportedProblem


@dataclass(frozen=True, kw_only=True)
class Options:
    """What is given here overrules the file."""

    capacity: float | None = None
    vehicles: int | None = None
    rounding: str | None = None
    distances: Floats | None = None  # in the file's order
    durations: Floats | None = None
    speed: float | None = None  # distance an hour, where time is in minutes
    start: Id | None = None
    end: Id | None = None
    is_open: bool = False


@dataclass(frozen=True)
class Deliveries:
    """An instance, with the stops that its places stand for."""

    instance: Instance
    stops: Stops
    rows: list[int]  # of each place, in the file

    @property
    def ids(self) -> list[Id]:
        return [self.stops.ids[row] for row in self.rows]

    def error(self, place: int, cause: str) -> InputError:
        return self.stops.error(self.rows[place], cause)

    def listed(self, places: list[int]) -> str:
        more = f" and {len(places) - 5} more" * (len(places) > 5)
        return ", ".join(self.stops.called(self.rows[place]) for place in places[:5]) + more


def as_problem(stops: Stops, options: Options) -> Deliveries:
    end = None if options.end is None else stops.find(options.end, "the end")
    depot = _depot(stops, options.start, end)
    if end is not None and (options.is_open or stops.is_open):
        raise InputError(f"{stops.source}: open routes end at their last stop, so give no end")
    ends = list(dict.fromkeys([depot] if end is None else [depot, end]))
    rows = [depot, *(row for row in range(len(stops)) if row not in ends), *ends[1:]]
    ending: Ending = "open" if options.is_open or stops.is_open else "last" if ends[1:] else "depot"

    demands, capacity = _loads(stops, options, ends)
    distances = stops.distances if options.distances is None else options.distances
    _check_values(stops, distances, options.durations)
    _note_units(stops, options, has_matrix=distances is not None)
    rounding, scale = _rounding(stops, options)

    def ordered(values: Floats | None) -> Floats | None:
        return None if values is None else values[rows]

    def square(matrix: Floats | None) -> Floats | None:
        return None if matrix is None else matrix[np.ix_(rows, rows)]

    instance = Instance(
        name=Path(stops.source.removesuffix(".gz")).stem,
        demands=demands[rows],
        capacity=capacity,
        vehicles=stops.vehicles if options.vehicles is None else int(options.vehicles),
        coordinates=ordered(stops.coordinates),
        metric=stops.metric,
        rounding=rounding,
        scale=scale,
        distances=square(_rounded(distances, rounding, scale)),
        durations=square(options.durations),
        speed=_speed(stops, options, has_matrix=distances is not None),
        windows=ordered(stops.windows),
        service=ordered(stops.service),
        ending=ending,
    )
    return Deliveries(instance, stops, rows)


def shown_time(stops: Stops, time: float) -> str:
    if stops.has_clock and math.isfinite(time):
        return as_clock(time, with_seconds=round(time * 60) % 60 != 0)
    return f"{time:.8g}"


def _depot(stops: Stops, start: Id | None, end: int | None) -> int:
    given = None if start is None else stops.find(start, "the start")
    marked = [row for row in stops.depots if row != end] or stops.depots * (given is None)
    if len(marked) > 1:
        names = " and ".join(stops.called(row) for row in marked[:3])
        raise UnsupportedProblem(f"{stops.source}: several depots ({names}) are not supported")
    if given is not None:
        if marked and marked != [given]:
            stops.notes.append(f"With another start, {stops.called(marked[0])} is a customer.")
        return given
    if marked:
        return marked[0]
    idle = [0] if stops.demands is None else np.flatnonzero(~(stops.demands > 0)).tolist()
    idle = [row for row in idle if row != end] or idle
    if len(idle) != 1 and 0 not in idle:
        why = f"{len(idle)} stops have no demand" if idle else "every stop has a demand"
        raise InputError(f"{stops.source}: the depot is unclear, as {why}; name it with --start")
    why = "comes first" if idle[0] == 0 else "alone has no demand"
    stops.notes.append(f"The depot is {stops.called(idle[0])}, which {why}. --start names another.")
    return idle[0]


def _loads(stops: Stops, options: Options, ends: list[int]) -> tuple[Floats, float]:
    capacity = stops.capacity if options.capacity is None else float(options.capacity)
    if capacity is not None and capacity <= 0:
        raise InputError(f"{stops.source}: the capacity is {capacity:g}; it should be above 0")
    if stops.demands is None:
        demands = np.full(len(stops), float(capacity is not None))
        if capacity is not None:
            stops.notes.append("No demands are given, so the capacity counts stops.")
    else:
        demands = stops.demands.copy()
        for row in (row for row in ends if demands[row] > 0):
            stops.notes.append(f"The demand of {stops.called(row)} had no effect: it is a depot.")
    demands[ends] = 0
    _refuse(stops, np.isnan(demands), "has no demand; write 0 if there is none")
    _refuse(stops, demands < 0, "has a negative demand, and pickups are not supported")
    _refuse(stops, demands > LARGEST_NUMBER, "has a demand above 1e15")
    if capacity is None and demands.any():
        raise InputError(
            f"{stops.source}: has demands, but no capacity; give --capacity, or inf for no limit"
        )
    return demands, math.inf if capacity is None else capacity


def _check_values(stops: Stops, distances: Floats | None, durations: Floats | None) -> None:
    if stops.coordinates is not None:
        is_usable = np.abs(stops.coordinates).max(axis=1) <= LARGEST_NUMBER
        _refuse(stops, ~is_usable, "has a coordinate that is no finite number of at most 1e15")
        try:
            if stops.metric == "great_circle":
                check_degrees(stops.coordinates)
        except InvalidRow as error:
            raise stops.error(error.index, f"is off the globe: {error.cause}") from None
    for what, matrix in (("distance", distances), ("duration", durations)):
        if matrix is not None and len(faults := np.argwhere(~(matrix >= 0))):
            tail, head = faults[0]
            cause = f"has the {what} {matrix[tail, head]:g} to {stops.called(head)}"
            raise stops.error(tail, f"{cause}; it should be 0 or more")
    if stops.service is not None:
        is_usable = (stops.service >= 0) & (stops.service <= LARGEST_NUMBER)
        _refuse(stops, ~is_usable, "needs a service time from 0 to 1e15")
    if stops.windows is not None:
        opens, closes = stops.windows.T
        is_usable = (np.abs(opens) <= LARGEST_NUMBER) & ~np.isnan(closes)
        _refuse(stops, ~is_usable, "has an opening or closing time that is no finite number")
        for row in np.flatnonzero(closes < opens).tolist():
            times = f"opens at {shown_time(stops, opens[row])}"
            times += f", after it closes at {shown_time(stops, closes[row])}"
            raise stops.error(
                row, times + "; write 02:00 on the next day as 26:00" * stops.has_clock
            )


def _refuse(stops: Stops, faults: NDArray[np.bool_], cause: str) -> None:
    if faults.any():
        raise stops.error(int(faults.argmax()), cause)


def _speed(stops: Stops, options: Options, has_matrix: bool) -> float:
    """The distance driven in one of the windows' units of time."""
    is_in_km = stops.metric == "great_circle" and not has_matrix and options.durations is None
    if options.speed is None and not is_in_km:
        return 1.0
    if stops.windows_resemble:
        raise InputError(
            f"{stops.source}: the opening times look like {stops.windows_resemble}; write them as"
            " 08:30, or put the unit in their headings, as `open (h)` or `open (min)`"
        )
    return (options.speed or 60) / 60 * (stops.time_unit or 1.0)


def _rounding(stops: Stops, options: Options) -> tuple[Rounding, int]:
    """Gives the rule and its scale, with a note wherever the file and not the user chose them."""
    if (asked := options.rounding) is not None:
        if asked not in get_args(Rounding):
            choices = ", ".join(get_args(Rounding))
            raise InputError(f"round {asked!r} is unknown; choose from {choices}")
        return cast(Rounding, asked), 1
    if options.distances is not None or stops.rounding == "none":
        return "none", 1
    how = rounding_in_words(stops.rounding, stops.scale)
    why = "the custom with time windows" if stops.rounding == "dimacs" else "the file's rule"
    stops.notes.append(f"Distances were {how}, as is {why}. --round none keeps them exact.")
    return stops.rounding, stops.scale


def rounding_in_words(rounding: Rounding, scale: int) -> str:
    steps = "whole numbers" if scale == 1 else f"multiples of 1/{scale}"
    return {
        "nearest": f"rounded to {steps}",
        "ceil": f"rounded up to {steps}",
        "floor": f"rounded down to {steps}",
        "dimacs": "cut to one decimal",
        "none": "not rounded",
    }[rounding]


def _rounded(matrix: Floats | None, rounding: Rounding, scale: int) -> Floats | None:
    if matrix is None:
        return None
    # A matrix has decimal entries, and 10 times 2.3 must not fall short of 23.
    return rounded(matrix, rounding, 10 if rounding == "dimacs" else scale, slack=1e-9)


def _note_units(stops: Stops, options: Options, has_matrix: bool) -> None:
    is_flat = stops.metric == "plane" and stops.distances is None and not has_matrix
    if is_flat and stops.coordinates is not None and look_like_degrees(stops.coordinates):
        stops.notes.append(
            "The coordinates look like degrees, but were measured as a plane."
            " If x is the longitude, give a table or an array with --layout lonlat."
        )
    if options.speed is not None and options.durations is not None:
        raise InputError("give a speed or durations, but not both")
    if stops.windows is None or options.speed is not None or options.durations is not None:
        return
    if has_matrix and stops.has_clock:
        stops.notes.append(
            "The matrix was taken as minutes. If it holds distances, give --speed or --durations."
        )
    elif not has_matrix and stops.metric == "great_circle":
        how = "Times are minutes," if stops.time_unit in (None, 1) else "Vehicles drive"
        stops.notes.append(f"{how} at 60 km/h in a straight line. Give --speed or --durations.")
    elif stops.has_clock:
        stops.notes.append("A unit of distance takes a minute. Give --speed or --durations.")
