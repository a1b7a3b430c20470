"""CVRPLIB's .sol files. A customer's number is its row in the problem's file, counted from 0."""

import re
from pathlib import Path
from typing import NamedTuple

from rlyard.contract import InputError
from rlyard.families.vrp.files.deliveries import Deliveries
from rlyard.families.vrp.problem.instance import Routes
from rlyard.files.text import read_text


class StoredSolution(NamedTuple):
    routes: Routes  # by the instance's places, and not yet checked
    cost: float | None  # as the file states it


def read_solution(path: Path, problem: Deliveries | None = None) -> StoredSolution:
    """`problem` is needed where the depot is not its file's first stop."""
    routes, cost = [], None
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if route := re.fullmatch(r"\s*Route\s*#?\s*\d+\s*:(.*)", line, re.I):
            if not re.fullmatch(r"(\s*\b[0-9]{1,9}\b)*\s*", route[1]):
                raise InputError(f"{path}, line {number}: expected the numbers of customers")
            routes.append([int(word) for word in route[1].split()])
        elif stated := re.fullmatch(r"\s*Cost\b[\s:]*(.*?)\s*", line, re.I):
            if not re.fullmatch(r"\d+\.?\d*(e[-+]?\d\d?)?", stated[1], re.I):
                raise InputError(f"{path}, line {number}: the cost {stated[1][:40]!r} is no number")
            cost = float(stated[1])
    if not routes and cost is None:
        raise InputError(f"{path}: has no line such as `Route #1: 3 1 2` or `Cost 27591`")
    if problem is not None:
        place = {problem.rows[customer]: customer for customer in problem.instance.customers}
        if strangers := {row for route in routes for row in route} - place.keys():
            raise InputError(f"{path}: {min(strangers)} is no customer of {problem.stops.source}")
        routes = [[place[row] for row in route] for route in routes]
    return StoredSolution([route for route in routes if route], cost)


def solution_text(problem: Deliveries, routes: Routes, cost: float) -> str:
    def numbers(places: list[int]) -> str:
        return " ".join(str(problem.rows[place]) for place in places)

    lines = [f"Route #{at}: {numbers(route)}" for at, route in enumerate(routes, start=1)]
    if missed := sorted(set(problem.instance.customers).difference(*routes)):
        lines.append(f"Unserved: {numbers(missed)}")
    return "\n".join([*lines, f"Cost {cost}", ""])
