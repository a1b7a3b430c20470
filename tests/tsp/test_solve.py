"""rlyard.solve_tsp and `rlyard solve tsp`."""

import json
import math
import re
import subprocess
import sys
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.image import imread
from scipy.spatial.distance import cdist
from studies import CHECKOUT
from tsp.truth import optimum, plain_length, random_instance

import rlyard
from rlyard.families.tsp.files.tsplib import read_tour
from rlyard.families.tsp.neural.policy import Policy
from rlyard.families.tsp.neural.settings import NetworkSettings
from rlyard.families.tsp.solving.builders import METHODS
from rlyard.learn.weights import save_weights

CAPITALS = CHECKOUT / "examples/capitals.csv"
MATRIX = "0,1,9,1\n1,0,1,9\n9,1,0,1\n1,9,1,0\n"


@pytest.mark.parametrize("method", ["local_search", "policy", "policy_local_search"])
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_small_instances_are_solved_to_optimality_at_any_scale(method, scale):
    points = random_instance(10, 3).data
    solution = rlyard.solve_tsp((points - 50) * scale, method=method)
    assert solution.method == method
    assert solution.length / scale == pytest.approx(optimum(points))


@given(st.sampled_from(list(METHODS)), st.integers(1, 25), st.sampled_from([1, 2, 4, 1000]))
def test_every_method_gives_a_true_tour_on_any_points(method, size, grid):
    points = np.random.default_rng(size).integers(0, grid, (size, 2)).tolist()
    solution = rlyard.solve_tsp(points, method=method)
    assert sorted(solution.tour) == list(range(size)) and solution.tour[0] == 0
    assert solution.length == pytest.approx(plain_length(points, solution.tour))


def test_many_copies_of_each_city_cost_nothing():
    points = random_instance(10, 1).data
    assert rlyard.solve_tsp(np.tile(points, (300, 1))).length == pytest.approx(optimum(points))


@pytest.mark.parametrize("huge", [1e9, 1e18, 1e300])
def test_forbidden_edges_do_not_blunt_the_search(huge):
    points = random_instance(60).data
    matrix = np.linalg.norm(points[:, None] - points, axis=-1)

    def length(price):
        matrix[0, 3:] = matrix[3:, 0] = price
        return rlyard.solve_tsp(matrix, layout="matrix").length

    assert length(huge) == pytest.approx(length(100), rel=0.002)


def test_a_large_grid_comes_near_its_known_optimum():
    points = np.random.default_rng(0).permutation(np.indices((80, 80)).reshape(2, -1).T)
    assert 6400 <= rlyard.solve_tsp(points).length < 6400 * 1.01


def test_great_circles_in_kilometres_across_the_date_line():
    paris_london = rlyard.solve_tsp([[48.8566, 2.3522], [51.5074, -0.1278]], layout="latlon")
    assert paris_london.length / 2 == pytest.approx(343.5, abs=0.2)
    equator = [[0, longitude] for longitude in (179, -178, 177, -179, 178)]
    for method in ("local_search", "policy"):
        solution = rlyard.solve_tsp(equator, layout="latlon", method=method)
        assert solution.length == pytest.approx(2 * math.radians(5) * 6371.0088)


@pytest.mark.parametrize(
    ("name", "best"), [("att48", 10628), ("gr120", 6942), ("gr137", 69853), ("a280", 2579)]
)
def test_tsplib_optima(tsplib, name, best):
    length = rlyard.solve_tsp(tsplib / f"{name}.tsp").length
    assert isinstance(length, int) and best <= length <= best * 1.003


def test_without_a_time_limit_the_seed_decides():
    before = np.random.get_state()[1].copy()
    points = np.indices((12, 12)).reshape(2, -1).T  # a grid has many shortest tours
    first, again, other = (rlyard.solve_tsp(points, seed=seed).tour for seed in (1, 1, 2))
    assert first == again != other
    assert np.array_equal(before, np.random.get_state()[1])


def test_the_search_stops_at_its_deadline(monkeypatch):
    readings = iter(range(10**6))
    monkeypatch.setattr(time, "monotonic", lambda: next(readings))
    solution = rlyard.solve_tsp(random_instance(500).data, seconds=20)
    assert 20 <= solution.seconds <= 23 and len(set(solution.tour)) == 500


def test_a_studys_own_weights_replace_the_shipped_ones(tmp_path):
    network = NetworkSettings(width=8, heads=1, distance_bias=False, local_geometry=False)
    description = {"family": "tsp", "settings": {"kind": "pomo", "network": network.model_dump()}}
    save_weights(tmp_path / "w", Policy(network).export_weights(), description)
    points = random_instance(40).data
    untrained = rlyard.solve_tsp(points, method="policy", weights=tmp_path / "w")
    assert untrained.length > 1.5 * rlyard.solve_tsp(points, method="policy").length
    assert rlyard.solve_tsp(points, weights=tmp_path / "w").method == "policy_local_search"


@pytest.mark.parametrize(
    ("cities", "options", "message"),
    [
        ([], {}, "at least one city"),
        ([[0, 1, 2]], {}, "has the shape (1, 3)"),
        ([[0, 1], [2]], {}, "rows of real numbers"),
        ([[0, 1j]], {}, "rows of real numbers"),
        ([[0, 0], [math.nan, 1]], {}, "row 1: nan is not a finite number"),
        ([[0, -math.inf], [2, 0]], {"layout": "matrix"}, "row 0: -inf is not a finite"),
        ([[0, 0]], {"layout": "polar"}, "layout 'polar' is unknown"),
        ([[0, 0]], {"method": "magic"}, "choose from local_search"),
        ([[0, 0]], {"seconds": math.nan}, "seconds should be"),
        ([[0, 0]], {"seed": -1}, "seed should be"),
        ([[0, 0]], {"method": "local_search", "weights": "w"}, "uses no policy"),
        ([[0, 0]], {"weights": "gone"}, "gone: no such weights file"),
        (np.zeros((200_001, 2)), {}, "the limit is 200,000"),
        (random_instance(5001).data, {"method": "policy"}, "use local_search"),
    ],
)
def test_bad_arguments_are_value_errors(cities, options, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        rlyard.solve_tsp(cities, **options)


def test_all_four_outputs_agree(command, tmp_path, monkeypatch):
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda f, *a, **k: figures.append(f) or save(f, *a, **k))
    names = [line.split(",")[0] for line in CAPITALS.read_text().splitlines()[1:]]
    printed = json.loads(command(CAPITALS, "--json", "--out", "a.tour", "--plot", "a.png").out)
    assert list(printed) == ["tour", "length", "method", "seconds"]
    assert sorted(printed["tour"]) == sorted(names)
    saved = read_tour(tmp_path / "a.tour", list(range(1, len(names) + 1)))
    assert [names[city] for city in saved] == printed["tour"]
    [axes] = figures[0].axes
    labels, places = zip(*((t.get_text(), t.get_position()) for t in axes.texts), strict=True)
    line = axes.lines[0]
    visited = [labels[k] for k in cdist(line.get_xydata(), places).argmin(1)]
    assert visited == [*printed["tour"], printed["tour"][0]]
    inked = np.isclose(imread(tmp_path / "a.png")[..., :3], to_rgb(line.get_color()), atol=0.02)
    assert inked.all(-1).sum() > 1000
    headline, *lines = command(CAPITALS).out.splitlines()
    assert f"length {printed['length']:.8g} km" in headline and lines == printed["tour"]


@pytest.mark.parametrize("options", [(), ("--method", "policy")])
def test_a_matrix_uses_local_search_and_says_so(command, tmp_path, options):
    (tmp_path / "m.csv").write_text(MATRIX)
    output = command("m.csv", "--json", "--plot", "m.svg", *options)
    assert json.loads(output.out).items() >= {"method": "local_search", "length": 4}.items()
    assert "only a matrix" in output.err
    assert "positions estimated" in (tmp_path / "m.svg").read_text()


def test_names_stay_text(command, tmp_path):
    names = ["$\\oops{$", "<b>\x1b[2J", "two\nlines"]
    rows = "".join(f'"{name}",{k},{k * k}\n' for k, name in enumerate(names))
    (tmp_path / "odd.csv").write_text(f"name,x,y\n{rows}")
    text = command("odd.csv", "--plot", "odd.png").out
    assert "\x1b" not in text and len(text.splitlines()) == 4
    assert json.loads(command("odd.csv", "--json").out)["tour"] == names


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gone.tsp"], "gone.tsp: No such file"),
        (["."], ".: Is a directory"),
        (["book.ods"], "save it as .xlsx or CSV"),
        (["m.csv", "--out", "./m.csv"], "would overwrite m.csv"),
        (["m.csv", "--out", "a.png", "--plot", "a.png"], "would overwrite a.png"),
        (["m.csv", "--out", "no/a.tour"], "the folder no does not exist"),
        (["m.csv", "--plot", "a.bmp"], "should end in .png"),
        (["m.csv", "--seconds", "0"], "seconds should be"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_loses_nothing(command, tmp_path, arguments, message):
    (tmp_path / "m.csv").write_text(MATRIX)
    output = command(*arguments, code=2)
    assert message in output.err and output.err.count("\n") == 1 and output.out == ""
    assert [path.read_text() for path in tmp_path.iterdir()] == [MATRIX]


def test_the_default_method_needs_no_torch():
    script = (
        f"import rlyard, sys; rlyard.solve_tsp({str(CAPITALS)!r}); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
