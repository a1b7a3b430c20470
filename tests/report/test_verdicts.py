import pandas as pd
import pytest
from pydantic import ValidationError
from report.boards import board_of, scores

from rlyard.report import verdicts
from rlyard.report.answers import Judge
from rlyard.report.claims import judge_claims
from rlyard.report.questions import Agenda
from rlyard.study.params.claims import Claim
from rlyard.study.params.outline import Outline

LEVELS = {"agent": 5, "agent/untrained": 9, "weak": 7, "equal": 5, "strong": 1}


def answered(board, named=None, margins=None, recorded=None, chance=(), notes=None, **options):
    """The answers by task/question."""
    agenda = Agenda(
        board=board,
        named=named or {},
        margins=margins or {},
        recorded=recorded or {},
        chance=chance,
        notes=[] if notes is None else notes,
    )
    task = board.tasks()[-1]
    options = {
        "seeds": list(board.by_seed(task, board.trained[0])),
        "training": {name.split("/")[0]: 10.0 for name in board.trained},
        "growth_seconds": lambda task: 1.0,
        "has_rounds": recorded is not None,
    } | options
    rows = Judge(board=board, chance=chance, **options).answers(agenda.questions())
    return {f"{row['task']}/{row['question']}": verdicts.worded(row) for row in rows}


def timed(folder, table, seconds, **options):
    board = board_of(folder, table, ["a"], **options)
    board._seconds = {(task, name): seconds[name] for task, name in board._seconds}
    return board


def test_an_agent_that_loses_is_reported_as_losing(tmp_path):
    board = board_of(tmp_path, scores(LEVELS), ["agent"])
    assert verdicts.agent_verdicts(board, "agent") == [
        "agent beats its untrained self and weak; it loses to strong;"
        " it cannot be told apart from equal."
    ]
    learned, contest = rows = list(answered(board).values())
    assert (learned["answer"], contest["answer"]) == ("It learned", "Classical is better")
    assert (contest["rival"], contest["level"]) == ("strong", 0.05 / 3)
    assert contest["ci_low"] < 4 < contest["ci_high"] and contest["picture"]["high"] < 0
    assert (contest["parts"], contest["pays_off"]) == (["NA", "big"], "Never")
    assert verdicts.opening(rows) == (
        "No: the agents learned on 1 of 1 task; they beat the classical method on none"
        " and lose to it on 1."
    )
    assert board.cpu_seconds("all", "agent") == 4


def test_a_win_that_owes_nothing_to_learning_says_so(tmp_path):
    rows = answered(board_of(tmp_path, scores({"a": 1, "a/untrained": 1, "rule": 5}), ["a"]))
    assert [row["answer"] for row in rows.values()] == ["Open", "The agent is better"]


def test_the_control_is_a_question_unless_it_is_the_classical_rival(tmp_path):
    table = scores({"a": 3, "a/untrained": 9, "constant": 2, "best": 1})
    rows = answered(board_of(tmp_path, table, ["a"], controls={"a": ["constant"]}))
    assert rows["all/control"]["answer"] == "Its control is better"
    assert "all/control" not in answered(board_of(tmp_path, table, ["a"], controls={"a": ["best"]}))


def test_learning_has_to_beat_a_control_that_guesses(tmp_path):
    table = scores({"a": 3, "a/untrained": 9, "dice": 1})
    board = board_of(tmp_path, table, ["a"], controls={"a": ["dice"]})
    assert answered(board, chance=["dice"])["all/learned"]["verdict"] == "worse"


def test_the_best_agent_is_chosen_on_validation(tmp_path):
    table, validation = scores({"a": 1, "b": 3, "rule": 5}), scores({"a": 3, "b": 1})
    [flattered] = answered(board_of(tmp_path, table, ["a", "b"])).values()
    assert flattered["method"] == "a" and "flatters" in flattered["why"]
    [fair] = answered(board_of(tmp_path, table, ["a", "b"], validation=validation)).values()
    assert (fair["method"], fair["chosen_on_test"]) == ("b", False)


def test_the_rival_is_the_best_at_equal_cost_or_else_the_best(tmp_path):
    table = scores({"a": 3, "dice": 9, "quick": 5, "slow": 1})
    for quick, rival in [(1.2, "quick"), (1.3, "slow")]:
        board = timed(tmp_path, table, {"a": 1, "dice": 0.1, "quick": quick, "slow": 50})
        row = answered(board, chance=["dice"])["all/classical"]
        assert row["rival"] == rival
        assert ("slow has a better mean than both" in row["why"]) == (rival == "quick")
    assert "The rival takes 50 times as long" in row["why"]
    assert row["pays_off"].startswith("A trade: 50 times faster, and ")


def test_training_pays_off_against_the_cheapest_method_that_it_matches(tmp_path):
    table = scores({"a": 1, "b": 1, "c": 1}, tasks="t", instances=300, noise=0)
    row = answered(timed(tmp_path, table, {"a": 1, "b": 9, "c": 6}))["t/classical"]
    assert (row["rival"], row["verdict"]) == ("c", "identical")
    assert row["pays_off"] == "After about 600 solves"  # 10 s of training, 5 s saved in 300


def test_listed_pairs_are_compared_variant_by_variant(tmp_path):
    table = scores({"a/x": 1, "a/y": 5, "b/x": 3, "b/y": 3, "rule": 5})
    board = board_of(tmp_path, table, ["a", "b"], further_pairs=[("a", "b")])
    found = {(row["method"], row["rival"]): row["verdict"] for row in verdicts.own_pairs(board)}
    assert found == {("a/x", "b/x"): "better", ("a/y", "b/y"): "worse"}
    own = answered(board, {"mine": {"method": "a/y", "rival": "b"}})["all/mine"]
    assert (own["rival"], own["verdict"]) == ("b/y", "worse")
    assert own["prices"]["training"] == {"a": 10, "b": 10}


def test_higher_is_better_and_a_task_may_have_its_own_question(tmp_path):
    board = board_of(tmp_path, scores(LEVELS), ["agent"], "higher", pooled=False)
    named = {"learned": None, "big/classical": {"rival": "strong"}}
    rows = answered(board, named, {"cost": 0.1, "big": 0.2})
    assert {key: (r["rival"], r["verdict"], r["margin"]) for key, r in rows.items()} == {
        "NA/classical": ("weak", "worse", 0.1),
        "big/classical": ("strong", "better", 0.2),
    }
    assert verdicts.overview(list(rows.values()))["verdict"] == (
        "Classical is better on 1; the agent is better on 1"
    )


def test_names_that_are_not_there_are_noted(tmp_path):
    board, notes = board_of(tmp_path, scores(LEVELS), ["agent"]), []
    named = {"classical": {"rival": "strung"}, "mine": {"rival": "gone"}, "bag/learned": {}}
    rows = answered(board, named, {"cots": 1}, notes=notes)
    assert list(rows) == ["all/learned", "all/classical"]
    for words in ("did you mean strong", "mine is left out", "no task is bag", "metric is cots"):
        assert words in " ".join(notes)


@pytest.mark.parametrize(
    "change",
    [
        {"questions": {"clasical": {"method": "a"}}},
        {"questions": {"mine": {"method": "a", "rival": "a"}}},
        {"questions": {"task/": {"rival": "a"}}},
        {"margins": {"cost": 0}},
        {"decide": {"cpu_seconds": -1}},
    ],
)
def test_bad_params_are_refused(change):
    block = {"seeds": [0], "data": {"train": {}, "test": {}}, "evaluation": {}}
    block |= {"train_folders": {}, "test_folders": {}, "agents": {"a": {}}, "baselines": {"b": {}}}
    Outline(**block)
    with pytest.raises(ValidationError, match=next(iter(change))):
        Outline(**block, **change)


def test_one_training_seed_gives_no_verdict_and_says_what_to_add(tmp_path):
    [row] = answered(board_of(tmp_path, scores({"a": 1, "b": 9}, seeds=1), ["a"])).values()
    assert row["verdict"] == "open" and row["next"]["seeds"] == 5
    assert row["why"].startswith("One seed gives no verdict on a: add at least two more.")


def test_a_win_over_a_rival_with_no_seeds_waits_for_five(tmp_path):
    table = pd.concat([scores({"a": 1}, tasks="t"), scores({"b": 9}, seeds=1, tasks="t")])
    board = timed(tmp_path, table, {"a": 2, "b": 3})
    [row] = answered(board).values()
    assert (row["verdict"], row["seeded"]) == ("open", [True, False])
    assert row["prices"] == {"training": {"a": 10}, "seeded": 2, "once": 4}
    assert row["next"] == {"seeds": 5, "growth": 1, "price": 24}
    [poor] = answered(board, budget=5).values()
    assert (poor["next"], poor["price"]) == (None, 24) and "over decide.cpu_seconds" in poor["why"]
    record = {"metric": "cost", "method": "a", "rival": "b", "margin": None, "looks": [[5, 1]]}
    rows = answered(board, {"mine": {"rival": "b"}}, recorded={"t/mine": record})
    assert rows["t/classical"]["next"]["price"] == 4
    assert rows["t/mine"]["next"] is None and "missing" in rows["t/mine"]["why"]


def test_equal_scores_are_identical_only_on_enough_instances(tmp_path):
    board = board_of(tmp_path, scores({"a": 1, "b": 1}, tasks="t", noise=0), ["a"])
    [row] = answered(board).values()
    assert (row["verdict"], row["next"]["seeds"], row["next"]["growth"]) == ("open", 3, 16)
    [whole] = answered(board, growth_seconds=lambda task: None).values()
    assert whole["verdict"] == "identical"


def at_three_deadlines(table):
    """Each instance thrice, with the same mean and nothing new to tell."""
    shifts = {"1": 1, "1.5": 0, "2": -1}
    return pd.concat(
        table.assign(instance=table.instance + f"@{factor}", value=table.value + shift)
        for factor, shift in shifts.items()
    )


def test_one_graph_at_several_deadlines_counts_once(tmp_path):
    table = scores({"a": 1, "b": 1.2}, seeds=5, tasks="t", instances=15)
    is_first = table.seed < 3
    claim = Claim(says="It wins", tasks=["t"], method="a", measure="gain", against="b")
    record = {"metric": "cost", "method": "a", "rival": "b", "margin": None, "looks": [[5, 1]]}
    (more := tmp_path / "more").mkdir()
    found = []
    for form, solves in [(pd.DataFrame, 15), (at_three_deadlines, 45)]:
        board = board_of(tmp_path, form(table[is_first]), ["a"])
        form(table[~is_first]).to_csv(more / "scores.csv", index=False)
        [asked] = answered(board, recorded={"t/classical": record}, further=[more]).values()
        [claimed] = judge_claims("toy", board, {"wins": claim.model_dump()}, lambda *_: None)
        assert (asked["look"], asked["instances"], claimed["instances"]) == (2, 15, 15)
        assert board.instances("t", "a") == solves
        lows = [board.interval("t", "a").ci_low, board.comparison("t", "a", "b", "cost").ci_low]
        found.append([*lows, asked["ci_low"], claimed["ci_low"]])
    assert found[1] == pytest.approx(found[0])
    unlike = table.assign(instance="mail@" + table.instance.where(table.instance > "000", "a@b"))
    assert board_of(tmp_path, unlike, ["a"]).table("t", "a", "cost").shape[1] == 15


@pytest.fixture
def rounds(tmp_path):
    """A tie, with 3 seeds of 30 instances in the first round, and 8 of 120 in all."""
    table = scores({"a": 1, "b": 1, "c": 1.1}, seeds=8, tasks="t", instances=120)
    block = (table.instance.astype(int) // 30).clip(upper=2)
    table["instance"] = table.instance.where(block == 0, block.astype(str) + ":" + table.instance)
    is_first = (block == 0) & (table.seed < 3)
    more = tmp_path / "more"
    more.mkdir()
    table[~is_first].to_csv(more / "scores.csv", index=False)
    board = board_of(tmp_path, table[is_first], ["a"])
    record = {"metric": "cost", "method": "a", "rival": "c", "margin": 0.45, "among": 2}

    record["basis"] = answered(board)["t/classical"]["basis"]

    def replay(looks, named=None, margin=0.45, **changes):
        recorded = {"t/classical": record | {"looks": looks} | changes}
        return answered(board, named, {"cost": margin}, recorded, further=[more])["t/classical"]

    return replay, table, block


def test_looks_are_replayed_up_to_the_first_that_decides(rounds):
    replay, table, block = rounds
    assert (replay([])["verdict"], replay([])["level"]) == ("open", 0.01)
    row = replay([[3, 2], [5, 4], [8, 4]])
    assert (row["verdict"], row["look"], row["level"]) == ("same", 3, 0.005)
    assert (row["seeds"], row["instances"], row["next"]) == (5, 120, None)
    means = table[(table.seed < 3) & (block < 2)].groupby("method").value.mean()
    assert replay([[2, 1], [2, 2]])["looks"] == [[3, 2]]  # `seeds` has grown since
    assert replay([[3, 2]])["difference"] == pytest.approx(means["a"] - means["c"])


def test_a_recorded_rival_gives_way_once_the_scores_that_chose_it_change(rounds):
    replay = rounds[0]
    assert replay([], rival="b")["rival"] == "b"
    assert replay([], rival="b", basis="of other scores")["rival"] == "c"


def test_an_edited_question_says_so_and_a_new_rival_starts_afresh(rounds):
    replay = rounds[0]
    wider = replay([[5, 4]], margin=0.6)
    assert wider["looks"] == [[5, 4]] and "Its margin changed" in wider["why"]
    other = replay([[5, 4]], {"classical": {"rival": "b"}})
    assert (other["looks"], other["among"]) == ([], 1) and "Its rival changed" in other["why"]


def test_the_problems_of_a_fixed_suite_add_no_variance(tmp_path):
    table = scores({"a": 1, "b": 1.5}, tasks="t", noise=0.1)
    table.loc[table.method == "a", "value"] += 9 * (table.instance.astype(int) % 3 - 1)
    board = board_of(tmp_path, table, ["a"])
    [drawn] = answered(board).values()
    [fixed] = answered(board, stratum=lambda task, name: str(int(name) % 3)).values()
    assert (drawn["verdict"], fixed["verdict"]) == ("open", "better")
    assert fixed["difference"] == pytest.approx(drawn["difference"])
    assert "on these 3 problems, a fixed suite" in fixed["why"]


@pytest.mark.parametrize(
    ("small", "judged"), [(["small"], ["small exact", "large wins"]), ([], ["large wins"])]
)
def test_a_task_without_the_first_metric_is_judged_by_the_next(tmp_path, small, judged):
    levels = {"a": 0, "b": 5}
    exact = scores(levels, tasks=small, metric="exact")
    table = pd.concat([exact, scores(levels, tasks=[*small, "large"], metric="wins")])
    board = board_of(tmp_path, table, ["a"], "higher", pooled=False, metrics=["exact", "wins"])
    rows = answered(board).values()
    assert [f"{row['task']} {row['metric']}" for row in rows] == judged
    assert {row["verdict"] for row in rows} == {"worse"}


def test_one_run_of_a_random_baseline_on_one_instance_decides_nothing(tmp_path):
    once = scores({"b": 9}, seeds=1, tasks=["t"], instances=1)
    table = pd.concat([scores({"a": 1}, seeds=5, tasks=["t"], instances=1, noise=0.01), once])
    [exact] = answered(board_of(tmp_path, table, ["a"])).values()
    [noisy] = answered(board_of(tmp_path, table, ["a"], noisy=["b"])).values()
    assert (exact["verdict"], noisy["verdict"]) == ("better", "open")


def test_beating_chance_is_no_win_over_a_classical_method(tmp_path):
    board = board_of(tmp_path, scores({"a": 1, "a/untrained": 5, "dice": 5}), ["a"])
    rows = answered(board, chance=["dice"])
    assert rows["all/classical"]["answer"] == "Only chance ran this task"
    assert verdicts.opening(list(rows.values())).startswith("No classical method ran")


def test_a_copy_that_meets_its_parent_is_still_asked_the_usual_questions(tmp_path):
    table = scores({**LEVELS, "copy": 4, "copy/untrained": 9})
    named = {"classical": {"method": "agent"}, "duel": {"method": "copy", "rival": "agent"}}
    agenda = Agenda(
        board=board_of(tmp_path, table, ["agent", "copy"]), named=named, own_agents=["copy"]
    )
    asked = {question.name for question in agenda.questions() if question.method == "copy"}
    assert asked == {"duel", "copy_learned", "copy_classical"}


@pytest.mark.parametrize(("method", "rival"), [({}, "strong"), ({"method": "agent"}, "equal")])
def test_an_own_agent_meets_the_rival_that_is_named_for_any_agent(tmp_path, method, rival):
    table = scores(LEVELS | {"mine": 4, "mine/untrained": 9})
    board = board_of(tmp_path, table, ["agent", "mine"])
    board._seconds |= {key: 99.0 for key in board._seconds if key[1] == "strong"}
    named = {
        "classical": {"rival": "strong"} | method,
        "other": {"method": "agent", "rival": "weak"},
    }
    named["learned"] = {"rival": "agent/untrained"}
    questions = Agenda(board=board, named=named, own_agents=["mine"]).questions()
    assert [q.rival for q in questions if q.name.startswith("mine")] == ["mine/untrained", rival]


def test_a_task_that_some_seeds_declined_counts_for_none(tmp_path):
    table = scores({"a/greedy": 1, "a/greedy/untrained": 2, "rule": 3})
    is_untrained = table.method == "a/greedy/untrained"
    is_lost = (table.seed == 1) & (is_untrained | (table.task == "big"))
    pair = ("a/greedy", "a/greedy/untrained")
    board = board_of(tmp_path, table[~is_lost], ["a"], runs={"a": 3}, further_pairs=[pair])
    assert board.methods_on("NA") == ["a/greedy", "rule"] and board.methods_on("big") == ["rule"]
    assert {key[0] for key in board.comparisons} <= {"NA", "all"}
    assert ("a/greedy", "big") in board.partly_declined
    assert board.declined(pair[1]) and not board.declined("a/gready")


def test_a_task_that_a_bought_seed_declined_counts_for_none(tmp_path):
    table = scores({"a/greedy": 1, "a/greedy/untrained": 2, "rule": 3}, seeds=5)
    is_lost = (table.seed == 4) & (table.task == "big") & (table.method == "a/greedy")
    (more := tmp_path / "more").mkdir()
    table[(table.seed > 2) & ~is_lost].to_csv(more / "scores.csv", index=False)
    options = {"runs": {"a": 3}, "further": [more], "bought_seeds": lambda task, method: {3, 4}}
    board = board_of(tmp_path, table[table.seed < 3], ["a"], **options)
    assert board.methods_on("big") == ["rule"] and len(board.methods_on("NA")) == 3
    assert board.partly_declined == [("a/greedy", "big"), ("a/greedy/untrained", "big")]
    assert {question.task for question in Agenda(board=board).questions()} == {"NA"}
