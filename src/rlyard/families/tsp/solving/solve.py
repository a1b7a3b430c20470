"""rlyard.solve_tsp: one instance in, one checked tour out."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rlyard.contract import InputError
from rlyard.families.tsp.files.tsplib import Problem
from rlyard.families.tsp.problem.checker import tour_length
from rlyard.families.tsp.problem.instance import Instance, Tour
from rlyard.families.tsp.solving.methods import METHODS, prepare
from rlyard.families.tsp.solving.problems import Cities, load_problem
from rlyard.files.options import check_search_options


@dataclass(frozen=True)
class TspSolution:
    """A closed tour, which starts at the first city and does not repeat it at the end."""

    tour: list[int] | list[str]  # ids as the file names them, or row indices for an array
    length: float  # an int under TSPLIB's rules; kilometres for latitudes and longitudes
    method: str  # the one that ran
    seconds: float  # spent solving, without reading, or loading the policy or the search
    notes: tuple[str, ...]  # anything that was assumed, or done otherwise than asked


def solve_tsp(
    cities: Cities,
    *,
    method: str | None = None,
    weights: str | os.PathLike[str] | None = None,
    seconds: float | None = None,
    seed: int = 0,
    layout: str | None = None,
) -> TspSolution:
    """Finds a short closed tour through all the cities.

    Args:
        cities: A TSPLIB file, a CSV or text table, or an array with one row for each city.
        method: local_search (the default), policy, policy_greedy, policy_local_search,
            farthest_insertion or nearest_neighbour.
        weights: A weights file from a study, in place of the shipped policy. With it the
            default method is policy_local_search.
        seconds: How long local search may run. Without it the amount of work is fixed, and the
            same call gives the same tour.
        seed: Of local search's random kicks.
        layout: What the numbers are, where no header says: "xy" (the default), "latlon" or
            "matrix".

    Raises:
        ValueError: For bad input. The message names the file, the line and the cause.
    """
    return solve_problem(load_problem(cities, layout), method, weights, seconds, seed)


def solve_problem(
    problem: Problem,
    method: str | None,
    weights: str | os.PathLike[str] | None,
    seconds: float | None,
    seed: int,
) -> TspSolution:
    if method is None:
        method = "local_search" if weights is None else "policy_local_search"
    _check_options(method, weights is not None, seconds, seed)
    instance, notes = problem.instance, list(problem.notes)
    if not instance.has_coordinates and (METHODS[method].policy or method == "local_search"):
        notes.append("There is only a matrix, and a policy needs coordinates: local search ran.")
        method = "local_search"
    if seconds is not None and not METHODS[method].searches:
        notes.append(f"{method} does a fixed amount of work, so the time limit had no effect.")

    distinct, place = _merge_coincident(instance)
    solve = prepare(method, distinct, None if weights is None else Path(weights), int(seed))
    started = time.monotonic()
    order = solve(None if seconds is None else started + seconds)
    tour = order.argsort()[place].argsort(kind="stable")
    tour = np.roll(tour, -int(tour.argmin()))
    spent = time.monotonic() - started

    length = tour_length(instance, tour)
    is_whole = instance.rule.isupper() and length.is_integer()
    ids = np.array(problem.ids, dtype=object)[tour].tolist()
    return TspSolution(ids, int(length) if is_whole else length, method, spent, tuple(notes))


def _check_options(method: str, has_weights: bool, seconds: float | None, seed: int) -> None:
    if method not in METHODS:
        raise InputError(f"method {method!r} is unknown; choose from {', '.join(METHODS)}")
    if has_weights and not METHODS[method].policy:
        raise InputError(f"weights were given, but the method {method} uses no policy")
    check_search_options(seconds, seed)


def _merge_coincident(instance: Instance) -> tuple[Instance, Tour]:
    """Each place once, and the place of each city. Copies would fill the neighbour lists."""
    if not instance.has_coordinates:
        return instance, np.arange(len(instance))
    _, first, inverse = np.unique(instance.data, axis=0, return_index=True, return_inverse=True)
    kept = np.sort(first)
    return Instance(instance.name, instance.rule, instance.data[kept]), kept.searchsorted(
        first[inverse.ravel()]
    )
