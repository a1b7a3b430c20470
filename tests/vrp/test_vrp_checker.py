"""The checker, against sums done by hand, brute force's own arithmetic, and published solutions."""

import math
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from vrp.brute_force import route_costs, tiny_instance

from rlyard.contract import InvalidAnswer
from rlyard.families.vrp.files.reading import read_instance
from rlyard.families.vrp.files.solution import read_solution
from rlyard.families.vrp.problem.checker import Violation, as_routes, check
from rlyard.families.vrp.problem.instance import Instance

TRIANGLE = Instance(
    name="triangle",
    coordinates=[[0, 0], [3, 0], [3, 4]],
    demands=[9, 0.1, 0.2],
    capacity=0.3,
    speed=0.5,
    windows=[[100, 140], [110, 112], [0, 200]],
    service=[1, 2, 3],
)


def test_a_trip_waits_serves_and_returns():
    checked = check(TRIANGLE, [[1, 2]])
    [trip] = checked.trips
    assert checked.feasible and checked.cost == 12
    assert (trip.places, trip.legs) == ([0, 1, 2, 0], [0, 3, 4, 5])
    assert trip.loads == pytest.approx([0, 0.1, 0.3, 0.3])
    assert trip.arrivals == [100, 107, 120, 133]
    assert trip.starts == [100, 110, 120, 133]
    assert trip.departures == [101, 112, 123, 133]


@pytest.mark.parametrize(
    ("changes", "routes", "violation"),
    [
        ({}, [[1]], Violation("missed", 2)),
        ({}, [[1, 2], [2]], Violation("repeated", 2)),
        ({}, [[2, 1]], Violation("late", 1, 0, 10)),
        ({"vehicles": 1}, [[1], [2]], Violation("fleet", excess=1)),
        ({"demands": [0, 1, 2], "capacity": 2.5}, [[1, 2]], Violation("overloaded", None, 0, 0.5)),
        ({"service": [1, 2, 11]}, [[1, 2]], Violation("late", 0, 0, 1)),
        ({"durations": np.diag([np.inf] * 2, 1)}, [[1], [2]], Violation("forbidden", 1, 0)),
        (
            {"windows": TRIANGLE.windows + 1.7e9, "service": [1, 2, 10.5]},
            [[1, 2]],
            Violation("late", 0, 0, 0.5),
        ),
    ],
)
def test_each_broken_rule_is_named(changes, routes, violation):
    assert check(replace(TRIANGLE, **changes), routes).violations == [violation]


def test_a_degree_on_the_equator_is_111_km():
    places = [[0, 179.5], [0, -179.5]]
    instance = Instance(
        name="", demands=[0, 0], coordinates=places, metric="great_circle", ending="open"
    )
    assert check(instance, [[1]]).cost == pytest.approx(111.195, abs=1e-3)


@given(st.integers(0, 10**6), st.permutations(range(1, 4)))
def test_it_agrees_with_other_arithmetic(seed, route):
    instance = tiny_instance(seed, customers=3)
    checked = check(instance, [route])
    cost = checked.cost if checked.feasible else math.inf
    assert cost == pytest.approx(route_costs(instance)(route))


@pytest.mark.parametrize("answer", [None, [1, 2], [[0, 1, 2]], [[1.0, 2]], [[3]], ["12"]])
def test_an_answer_of_the_wrong_form_is_refused(answer):
    with pytest.raises(InvalidAnswer):
        as_routes(answer, TRIANGLE)


@pytest.mark.skipif("RLYARD_TEST_DATA" not in os.environ, reason="needs a folder that holds vrp/")
@pytest.mark.parametrize("name", ["X-n101-k25", "X-n979-k58", "RC1_10_1", "C2_10_4"])
def test_published_solutions_have_their_published_costs(name):
    file = Path(os.environ["RLYARD_TEST_DATA"], "vrp", f"{name}.vrp")
    routes, cost = read_solution(file.with_suffix(".sol"))
    checked = check(read_instance(file), routes)
    assert checked.feasible and checked.cost == pytest.approx(cost)
