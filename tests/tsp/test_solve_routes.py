"""Open routes, one-way costs, forbidden legs and the table. `cases/` holds the same eight stops
in many forms, and their lengths are from brute force."""

import csv
import itertools
import json
import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import rlyard
from rlyard.families.tsp.solving import solve

CASES = Path(__file__).with_name("cases")
STOPS, KM = CASES / "stops.csv", 33.6296
INF = math.inf


@pytest.mark.parametrize(
    ("arguments", "length", "note"),
    [
        ("stops.csv", KM, ""),
        ("qgis_xy.csv", 0.4530, "look like degrees"),
        ("qgis_xy.csv --layout lonlat", KM, ""),
        ("ru.csv", 0.4530, "look like degrees"),
        ("ru.csv --columns lat=Широта,lon=Долгота", KM, ""),
        ("address_city.csv", KM, "'address' names the places"),
        ("depot_twice.csv", KM, "repeats line 2"),
        ("one_cell.csv", KM, "lat, lon"),
        ("stops.xlsx", KM, ""),
        ("stops.geojson", KM, ""),
        *((f"{name}.csv", 89, "matrix") for name in ("matrix", "matrix_lower", "edge_list")),
        *((f"matrix_{name}.csv", 89, "matrix") for name in ("diag9999", "inf")),
        ("stops.csv --start Depot --open", 29.7130, ""),
        ("stops.csv --start Depot --end Dairy", 29.8683, ""),
        ("courier_minutes.csv", 104, "differs by direction"),
        ("courier_minutes.csv --start Depot --open", 91, "differs by direction"),
    ],
)
def test_the_same_eight_stops(command, tmp_path, arguments, length, note):
    name, *options = arguments.split()
    output = command(CASES / name, *options, "--json", "--table", "route.csv")
    printed = json.loads(output.out)
    assert printed["length"] == pytest.approx(length, abs=5e-5)
    assert sorted(stop[0] for stop in printed["tour"]) == list("BCDDFGHW")
    assert note in output.err and bool(note) == bool(output.err)
    table = pd.read_csv(tmp_path / "route.csv")
    assert table.stop.tolist() == printed["tour"] + printed["tour"][: "open" not in printed]
    assert table.total.tolist() == pytest.approx(table.leg.cumsum().tolist())
    assert table.total.iloc[-1] == pytest.approx(printed["length"])


def test_a_frame_in_any_column_order():
    frame = pd.read_csv(STOPS)
    frames = [frame[list(order)] for order in itertools.permutations(frame)]
    for each in (*frames, frame.set_index("name")[["lon", "lat"]]):
        solution = rlyard.solve_tsp(each)
        assert solution.length == pytest.approx(KM, abs=5e-5)
        assert sorted(solution.tour) == sorted(frame.name)


def test_tsplibs_rounding_is_explained_where_it_matters():
    solution = rlyard.solve_tsp(CASES / "unit.tsp")
    assert solution.length == 0 and "rounds each leg" in solution.notes[0]


def test_an_atsp_file(tmp_path):
    head = "TYPE: ATSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX"
    (tmp_path / "a").write_text(f"{head}\nEDGE_WEIGHT_SECTION\n99 inf 1\n2 99 1\n1 4 99\nEOF")
    solution = rlyard.solve_tsp(tmp_path / "a", start=3)
    assert (solution.tour, solution.length) == ([3, 2, 1], 7)


def best(costs, start, end, is_open):
    is_open = is_open if end is None else end != start
    return min(
        sum(costs[leg] for leg in itertools.pairwise(order if is_open else (*order, order[0])))
        for order in itertools.permutations(range(len(costs)))
        if start in (None, order[0]) and (not is_open or end in (None, order[-1]))
    )


ENDS = st.sampled_from([None, 0, 2])


@given(st.integers(0, 999), st.integers(3, 6), ENDS, ENDS, st.booleans(), st.booleans())
def test_small_routes_agree_with_brute_force(seed, size, start, end, is_open, has_points):
    random, is_open = np.random.default_rng(seed), is_open and (start is None or start != end)
    cities = random.integers(0, 2 + seed % 2, (size, 2))  # many coincide
    costs = np.linalg.norm(cities[:, None] - cities, axis=-1)
    if not has_points:
        cities = costs = random.choice([1, 2, 5, INF, INF], (size, size))
    options = {
        "start": start,
        "end": end,
        "open": is_open,
        "layout": None if has_points else "matrix",
    }
    if (length := best(costs, start, end, is_open)) == INF:
        with pytest.raises(ValueError, match="avoids the forbidden legs"):
            rlyard.solve_tsp(cities, **options)
        return
    solution = rlyard.solve_tsp(cities, **options)
    tour = solution.tour
    assert sorted(tour) == list(range(size)) and start in (None, tour[0])
    assert not solution.open or end in (None, tour[-1])
    driven = sum(costs[leg] for leg in itertools.pairwise(tour + tour[: not solution.open]))
    assert solution.length == pytest.approx(length) == driven


@pytest.mark.parametrize(
    ("barred", "options", "message"),
    [
        (np.s_[:, 7], {}, "no allowed leg leads to 7"),
        (np.s_[7], {"end": 3}, "no route to 3 avoids the forbidden legs: no allowed leg leads on"),
        (np.s_[:20, 20:], {}, "do not lead both ways between 0 and 20"),
        (np.s_[5:, 5:], {}, "too many cities"),
    ],
)
def test_a_hopeless_matrix_is_refused_with_the_reason(barred, options, message):
    costs = np.ones((40, 40))
    costs[barred] = INF
    with pytest.raises(ValueError, match=re.escape(message)):
        rlyard.solve_tsp(costs, layout="matrix", **options)


def test_a_search_that_finds_no_route_says_so(monkeypatch):
    monkeypatch.setattr(solve, "find_route", lambda *_, **__: solve.Route(np.arange(4), 0, False))
    costs = np.ones((4, 4))
    costs[1, 2] = INF
    with pytest.raises(ValueError, match=r"no route was found .* such as 1 to 2"):
        rlyard.solve_tsp(costs, layout="matrix")


def test_an_interrupted_search_still_writes_everything(command, tmp_path, monkeypatch):
    search = solve.find_route
    monkeypatch.setattr(
        solve, "find_route", lambda *a, **k: replace(search(*a, **k), was_interrupted=True)
    )
    output = command(STOPS, "--json", "--out", "a.tour", "--table", "a.csv")
    assert json.loads(output.out)["interrupted"] and "best route so far" in output.err
    assert {path.name for path in tmp_path.iterdir()} == {"a.tour", "a.csv"}


def test_other_methods_take_a_start_and_leave_open_routes_to_local_search():
    closed = rlyard.solve_tsp(STOPS, method="nearest_neighbour", start="farm")
    assert (closed.method, closed.tour[0]) == ("nearest_neighbour", "Farm")
    opened = rlyard.solve_tsp(STOPS, method="nearest_neighbour", open=True)
    assert opened.method == "local_search" and "only closed tours" in opened.notes[0]


def test_the_table_keeps_the_users_columns_as_text(command, tmp_path):
    (tmp_path / "a.csv").write_text("name,x,y,Total,zip\n=1+1,0,0,@a,007\nÅ,-3,4,+47 1,\n", "utf-8")
    command("a.csv", "--table", "b.csv")
    assert list(csv.reader((tmp_path / "b.csv").read_text("utf-8-sig").splitlines())) == [
        ["position", "stop", "leg", "total", "name", "x", "y", "Total (file)", "zip"],
        ["0", "'=1+1", "0", "0", "'=1+1", "0", "0", "'@a", "007"],
        ["1", "Å", "5", "5", "Å", "-3", "4", "'+47 1", ""],
        ["2", "'=1+1", "5", "10", "'=1+1", "0", "0", "'@a", "007"],
    ]


def test_an_open_route_is_drawn_without_the_way_back(command, monkeypatch):
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    assert "open, length" in command(STOPS, "--open", "--plot", "a.png").out
    assert len(figures[0].axes[0].lines[0].get_xydata()) == 8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([STOPS, "--start", "Depo"], "the start 'Depo' is none of its cities; did you mean Depot?"),
        ([CASES / "address_city.csv", "--end", "Oslo"], "the end 'Oslo' fits 8 cities"),
        ([STOPS, "--start", "Farm", "--end", "Farm", "--open"], "cannot start and end at 'Farm'"),
        ([STOPS, "--table", STOPS], "would overwrite"),
        ([STOPS, "--table", "a.xlsx"], "end its name in .csv"),
    ],
)
def test_a_bad_option_is_one_message(command, arguments, message):
    output = command(*arguments, code=2)
    assert message in output.err and output.err.count("\n") == 1
