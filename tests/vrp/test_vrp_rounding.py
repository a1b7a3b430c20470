"""Files' rules of rounding, which the answer states."""

import json

import pytest

import rlyard
from rlyard.families.vrp.solving.outputs import as_json, as_text
from rlyard.families.vrp.solving.request import Request
from rlyard.families.vrp.solving.solve import make_plan

pytestmark = pytest.mark.slow  # they compile

PLACES = "DIMENSION : 2\nNODE_COORD_SECTION\n1 0 0\n2 2 2\n"  # 2.828 apart
MATRIX = "EXPLICIT\nEDGE_WEIGHT_FORMAT : UPPER_ROW\nEDGE_WEIGHT_SECTION\n2.26"
WINDOWS = "TIME_WINDOW_SECTION\n1 0 9\n2 0 2.82"


def written(folder, rule, rest="DEMAND_SECTION\n1 0\n2 1\nCAPACITY : 5\n"):
    (folder / "a.vrp").write_text(f"EDGE_WEIGHT_TYPE : {rule}\n{PLACES}{rest}EOF\n")
    return folder / "a.vrp"


@pytest.mark.parametrize(
    ("rule", "cost", "rounding", "words"),
    [
        ("EUC_2D", 6, "nearest", "rounded to whole numbers"),
        ("CEIL_2D", 6, "ceil", "rounded up to whole numbers"),
        ("FLOOR_2D", 4, "floor", "rounded down to whole numbers"),
        ("EUC_2D\nSCALE : 100", 5.66, "nearest", "rounded to multiples of 1/100"),
        ("EXACT_2D\nSCALE : 1000", 5.656, "nearest", "rounded to multiples of 1/1000"),
        ("CEIL_2D\nSCALE : 10", 5.8, "ceil", "rounded up to multiples of 1/10"),
        (f"FLOOR_2D\nSCALE : 100\n{WINDOWS}", 5.64, "floor", "rounded down to multiples of 1/100"),
        (f"{MATRIX}\nSCALE : 10", 4.6, "nearest", "rounded to multiples of 1/10"),
    ],
)
def test_the_answer_follows_the_files_rule_and_states_it(tmp_path, rule, cost, rounding, words):
    plan = make_plan(Request(stops=written(tmp_path, rule), method="savings"))
    answer = json.loads(as_json(plan))
    assert (answer["cost"], answer["rounding"], answer["feasible"]) == (cost, rounding, True)
    assert words in as_text(plan) and any(words in note for note in answer["notes"])


def test_the_users_rounding_overrules_the_scale(tmp_path):
    path = written(tmp_path, "CEIL_2D\nSCALE : 10")
    assert rlyard.solve_vrp(path, round="floor", method="savings").cost == 4


@pytest.mark.parametrize(
    ("rule", "length"),
    [("EUC_2D\nVEHICLES : 1", 6), ("FLOOR_2D", 4), ("EUC_2D\nSCALE : 100", 566)],
)
def test_a_tour_is_read_by_the_same_rules(tmp_path, rule, length):
    assert rlyard.solve_tsp(written(tmp_path, rule, "")).length == length


@pytest.mark.parametrize("line", ["SCALE : 0", "SCALE : 0.5", "VEHICLES : 2"])
def test_a_bad_scale_or_a_fleet_is_refused(tmp_path, line):
    with pytest.raises(ValueError, match=line.split()[0]):
        rlyard.solve_tsp(written(tmp_path, f"EUC_2D\n{line}", ""))
