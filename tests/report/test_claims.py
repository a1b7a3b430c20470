"""A claim's figure and verdict, against values worked by hand."""

import pandas as pd
import pytest
from report.boards import board_of

from rlyard.contract import InputError
from rlyard.report.claims import judge_claims
from rlyard.report.claims_page import claims_page
from rlyard.study.params.claims import Claim

T3 = 3.182446  # Student's t at 97.5%, with 3 degrees of freedom
ERROR, SKEWNESS = 0.5**0.5, 6 / 8**1.5  # of a mean whose deviations are -1, -1, 0 and 2
# By method and task. Thirds keep the scores clear of the allowance for coarse steps.
THIRD = 1 / 3
COSTS = {
    "ours": {"a": [1, 2, 3, 6], "b": [90, 180, 270, 360]},
    "old": {"a": [4, 4, 8, 8], "b": [100, 200, 300, 400]},
    "rule": {"a": [0.5, 1.5, 2.4, 5.4], "b": [90, 180, 270, 360]},
}


def judged(folder, costs=COSTS, better="lower", agents=(), stratum=lambda *_: None, **claim):
    rows = [
        (task, f"i{place}", method, 0, "cost", value * THIRD)
        for method, tasks in costs.items()
        for task, values in tasks.items()
        for place, value in enumerate(values)
    ]
    table = pd.DataFrame(rows, columns=["task", "instance", "method", "seed", "metric", "value"])
    board = board_of(folder, table, agents, better, pooled=False)
    entry = Claim(**{"says": "It is good", "tasks": ["a"], "method": "ours"} | claim)
    return judge_claims("toy", board, {"good": entry.model_dump()}, stratum)[0]


def interval(row):
    return row["estimate"], row["ci_low"], row["ci_high"]


def around(value, reach, skewness=0):
    below, above = 1 - 2 * min(skewness, 0), 1 + 2 * max(skewness, 0)
    return pytest.approx((value, value - below * reach, value + above * reach), abs=1e-4)


@pytest.mark.parametrize(
    ("tolerance", "verdict", "words"),
    [
        ({"under": 2.7}, "holds", "**Holds**"),
        ({"under": 2.6}, "open", "**Open**: holds by the estimate alone"),
        ({"under": 0.9}, "open", "**Open**: does not hold by the estimate alone"),
        ({"at_least": 2.7}, "does not hold", "**Does not hold**"),
        ({"at_least": -0.2}, "holds", "**Holds**"),
    ],
)
def test_the_whole_interval_decides(tmp_path, tolerance, verdict, words):
    row = judged(tmp_path, **tolerance)
    error = (14 / 3 / 4) ** 0.5  # the deviations are -2, -1, 0 and 3, whose cubes sum to 18
    assert interval(row) == around(1, T3 * error * THIRD, 18 / (4 * error) ** 3)  # up to 2.657
    assert row["verdict"] == verdict
    assert f"| It is good | {words} |" in claims_page([row])


@pytest.mark.parametrize(
    ("better", "sign", "verdict"), [("lower", 1, "holds"), ("higher", -1, "does not hold")]
)
def test_a_gain_is_paired_and_has_the_metrics_direction(tmp_path, better, sign, verdict):
    row = judged(tmp_path, better=better, measure="gain", against="old")
    assert interval(row) == around(sign, T3 * ERROR * THIRD, sign * SKEWNESS)  # of 3, 2, 5 and 2
    assert row["verdict"] == verdict


def test_a_per_cent_is_a_ratio_of_means_on_each_task(tmp_path):
    gain = {"measure": "percent_gain", "against": "old"}
    # ours - old / 2 is -1, 0, -1 and 2, and old's mean is 6.
    assert interval(judged(tmp_path, **gain)) == around(50, 100 * T3 * ERROR / 6, -SKEWNESS)
    assert interval(judged(tmp_path, **gain, tasks=["b"])) == around(10, 0)
    assert judged(tmp_path, **gain, tasks=["a", "b"])["estimate"] == pytest.approx(30)
    assert judged(tmp_path, **gain, better="higher")["estimate"] == pytest.approx(-50)


def test_a_tie_is_no_gain(tmp_path):
    assert (
        judged(tmp_path, measure="gain", against="rule", tasks=["b"])["verdict"] == "does not hold"
    )


@pytest.mark.parametrize(
    ("method", "rival", "task", "theirs", "words"),
    [
        ("ours", "rule", "a", 59.1667, "The gain vanishes beside `rule`"),
        ("rule", "ours", "a", 50, "`rule` stays ahead of `ours`"),
        ("ours", "rule", "b", 10, "`rule` does exactly as well"),
    ],
)
def test_the_rival_gets_the_same_measure(tmp_path, method, rival, task, theirs, words):
    sides = {"method": method, "rival": rival, "against": "old"}
    row = judged(tmp_path, measure="percent_gain", tasks=[task], **sides)
    assert row["rival_estimate"] == pytest.approx(theirs, abs=1e-4)
    assert row["lead_estimate"] == pytest.approx(row["estimate"] - theirs, abs=1e-4)
    assert words in claims_page([row])
    assert (r"a difference of 9.17 points \[7.64, 10.7\]" in claims_page([row])) == (task == "a")


def test_published_means_are_matched_problem_by_problem(tmp_path):
    costs = {"ours": {"a": [3, 3, 30, 30, 300, 300, 0, 6000]}}  # means of 1, 10, 100 and 1,000
    row = judged(
        tmp_path,
        costs,
        stratum=lambda task, name: f"f{int(name[1:]) // 2}",
        measure="matches",
        published={"f0": 2.9, "f1": 3.4, "f2": 301, "f3": 1000},
        factor=3,
        at_least=3,
    )
    assert interval(row) == (3, 2, 3)  # the last is missed whenever only its 0 is drawn
    assert row["verdict"] == "open"


def test_one_seed_of_an_agent_decides_nothing(tmp_path):
    row = judged(tmp_path, agents=["ours"], under=100)
    assert row["verdict"] == "open" and "One seed gives no verdict" in claims_page([row])


def test_a_stand_in_is_used_only_for_want_of_the_task_and_is_named(tmp_path):
    assert judged(tmp_path, stand_in=["b"], under=5)["tasks"] == "a"
    page = claims_page([judged(tmp_path, tasks=["real"], stand_in=["b"], under=5)])
    assert "lacks real, on which the claim was made. It was tested on b instead" in page


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ({"tasks": ["c"]}, "good.tasks: no task with cost is c"),
        ({"rival": "rule/fast"}, "good.rival: no method on a is rule/fast"),
        (
            {"measure": "matches", "published": {"f9": 1}, "factor": 2},
            "good.published: no problem is f9",
        ),
        (
            {"measure": "percent_gain", "against": "old", "costs": COSTS | {"old": {"a": [0] * 4}}},
            "good.measure: a per cent needs a mean above 0",
        ),
    ],
)
def test_what_the_scores_cannot_test_is_refused_by_name(tmp_path, claim, message):
    with pytest.raises(InputError, match=f"toy.claims.{message}"):
        judged(tmp_path, under=1, **claim)
