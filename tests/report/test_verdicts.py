import pandas as pd
import pytest
from report.boards import board_of, scores

from rlyard.report import verdicts

LEVELS = {"agent": 5, "agent/untrained": 9, "weak": 7, "equal": 5, "strong": 1}


def test_an_agent_that_loses_is_reported_as_losing(tmp_path):
    board = board_of(tmp_path, scores(LEVELS), ["agent"])
    assert verdicts.agent_verdicts(board, "agent") == [
        "agent beats its untrained self and weak; it loses to strong;"
        " it cannot be told apart from equal."
    ]
    [headline] = verdicts.headlines(board)
    assert headline["classical"]["method"] == "strong"
    assert (headline["learning"]["verdict"], headline["verdict"]) == (
        "Yes",
        "The classical method wins",
    )
    assert board.cpu_seconds("all", "agent") == 4


def test_a_win_that_owes_nothing_to_learning_says_so(tmp_path):
    board = board_of(tmp_path, scores({"a": 1, "a/untrained": 1, "rule": 5}), ["a"])
    [headline] = verdicts.headlines(board)
    assert headline["verdict"] == "The agent wins"
    assert headline["learning"]["verdict"] == "The data cannot tell"


def test_learning_has_to_beat_the_backbone_with_constant_settings(tmp_path):
    table = scores({"a": 3, "a/untrained": 9, "constant": 1})
    [headline] = verdicts.headlines(board_of(tmp_path, table, ["a"], controls={"a": ["constant"]}))
    assert headline["learning"]["verdict"] == "No, it does worse"
    assert "loses to constant" in headline["learning"]["why"]


def test_the_best_agent_is_chosen_on_validation(tmp_path):
    table, validation = scores({"a": 1, "b": 3, "rule": 5}), scores({"a": 3, "b": 1})
    [flattered] = verdicts.headlines(board_of(tmp_path, table, ["a", "b"]))
    assert (flattered["agent"]["method"], flattered["chosen_on_test"]) == ("a", True)
    [fair] = verdicts.headlines(board_of(tmp_path, table, ["a", "b"], validation=validation))
    assert (fair["agent"]["method"], fair["chosen_on_test"]) == ("b", False)


def test_listed_pairs_are_compared_variant_by_variant(tmp_path):
    table = scores({"a/x": 1, "a/y": 5, "b/x": 3, "b/y": 3, "rule": 5})
    board = board_of(tmp_path, table, ["a", "b"], further_pairs=[("a", "b")])
    found = {
        (row.method, row.rival): row.verdict
        for row in board.comparisons.values()
        if row.task == "all" and row.rival != "rule"
    }
    assert found == {("a/x", "b/x"): "better", ("a/y", "b/y"): "worse"}


def test_higher_is_better_and_unpooled_tasks_are_judged_one_by_one(tmp_path):
    board = board_of(tmp_path, scores(LEVELS), ["agent"], "higher", pooled=False)
    rivals = [(row["task"], row["classical"]["method"]) for row in verdicts.headlines(board)]
    assert rivals == [("NA", "weak"), ("big", "weak")]
    assert verdicts.agent_verdicts(board, "agent")[1].startswith("On big, agent beats strong;")


def test_one_training_seed_gives_no_verdict_and_says_what_to_add(tmp_path):
    [headline] = verdicts.headlines(board_of(tmp_path, scores({"a": 1, "b": 9}, seeds=1), ["a"]))
    assert headline["verdict"] == "The data cannot tell"
    assert headline["advice"] == "One seed gives no verdict on a: add at least two more."


def test_where_seeds_disagree_it_says_how_many_would_tell(tmp_path):
    table = scores({"a": 4, "b": 5}, noise=0.01)
    table.loc[table.method == "a", "value"] += table.seed - 1
    [headline] = verdicts.headlines(board_of(tmp_path, table, ["a"]))
    assert 10 <= int(headline["advice"].split()[1]) <= 25


def test_an_optimum_that_both_reach_is_a_draw_and_verdicts_are_grouped(tmp_path):
    draws = scores({"a": 1, "b": 1}, tasks="xy", noise=0)
    table = pd.concat([draws, scores({"a": 9, "b": 1}, tasks="z")])
    assert verdicts.overview(
        verdicts.headlines(board_of(tmp_path, table, ["a"], pooled=False))
    ) == [
        {"verdict": "They score the same", "tasks": ["x", "y"]},
        {"verdict": "The classical method wins", "tasks": ["z"]},
    ]


@pytest.mark.parametrize(
    ("small", "judged"), [(["small"], ["small", "large (wins)"]), ([], ["large"])]
)
def test_a_task_without_the_first_metric_is_judged_by_the_next(tmp_path, small, judged):
    levels = {"a": 0, "b": 5}
    exact = scores(levels, tasks=small, metric="exact")
    table = pd.concat([exact, scores(levels, tasks=[*small, "large"], metric="wins")])
    board = board_of(tmp_path, table, ["a"], "higher", pooled=False, metrics=["exact", "wins"])
    rows = verdicts.headlines(board)
    assert [row["task"] for row in rows] == judged
    assert {row["verdict"] for row in rows} == {"The classical method wins"}


def test_one_run_of_a_random_baseline_on_one_instance_decides_nothing(tmp_path):
    once = scores({"b": 9}, seeds=1, tasks=["t"], instances=1)
    table = pd.concat([scores({"a": 1}, tasks=["t"], instances=1, noise=0.01), once])
    [exact] = verdicts.headlines(board_of(tmp_path, table, ["a"]))
    [noisy] = verdicts.headlines(board_of(tmp_path, table, ["a"], noisy=["b"]))
    assert (exact["verdict"], noisy["verdict"]) == ("The agent wins", "The data cannot tell")


def test_beating_chance_is_no_win_over_a_classical_method(tmp_path):
    board = board_of(tmp_path, scores({"a": 1, "a/untrained": 5, "dice": 5}), ["a"])
    [headline] = verdicts.headlines(board, chance=["dice"])
    assert (headline["verdict"], headline["advice"]) == (
        "Only chance ran this task",
        "It beats dice.",
    )
