import re
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from report.boards import board_of, scores

from rlyard.report.markup import latex, markdown, probability
from rlyard.report.paper import Training, write_tables

AGENT, RULE = "a_b&c", "=1+1"


@pytest.fixture
def tables(tmp_path):
    parts = [scores({AGENT: level, RULE: 5, "x|y": 9}, tasks=[t]) for t, level in enumerate([1, 7])]
    write_tables(board_of(tmp_path, table := pd.concat(parts), [AGENT]), tmp_path / "tables")
    return table, tmp_path / "tables"


def test_the_csv_has_each_mean_spread_mark_and_rank(tables):
    table, folder = tables
    written = pd.read_csv(folder / "cost.csv").set_index(["method", "task"])
    seeds = table[(table.method == AGENT) & (table.task == 0)].groupby("seed").value.mean()
    first = written.loc[AGENT, "0"]
    assert (first["mean"], first["std"]) == pytest.approx((seeds.mean(), seeds.std()), rel=1e-5)
    assert (first.best, first.verdict) == (True, "better")
    assert (first.wins, first.ties, first.losses, first.mean_rank) == (1, 0, 1, 1.5)
    assert written.loc["'" + RULE, "1"].best


def test_latex_keeps_names_as_text_and_marks_the_best(tables):
    text = (tables[1] / "cost.tex").read_text()
    rows = [re.split(r"(?<!\\)&", line) for line in text.splitlines() if line.endswith(r"\\")]
    assert {len(row) for row in rows} == {6} and r"\toprule" in text
    name, _, won, lost, tally, _ = (cell.strip() for cell in rows[1])
    assert (name, tally) == (r"a\_b\&c", "1/0/1")
    assert r"\mathbf" in won and "^{+}" in won and r"\mathbf" not in lost and "^{-}" in lost


def test_markdown_keeps_names_as_text(tables):
    for name in ("cost.md", "cost_wins.md"):
        lines = [line for line in (tables[1] / name).read_text().splitlines() if line[:1] == "|"]
        assert len({len(re.split(r"(?<!\\)\|", line)) for line in lines}) == 1
        assert r"a_b\&c" in "".join(lines)


@given(st.text("ab_&%$#{}\\~^|*<[=+-@ \n\t1"))
def test_no_text_becomes_markup(text):
    assert not re.search(r"[_&%$#~^\n]", re.sub(r"\\[_&%$#]", "", latex(text)))
    assert not re.search(r"[|*<\[\n]", re.sub(r"\\.", "", markdown(text)))


def test_a_label_that_looks_like_a_mark_stays_as_it_is(tmp_path):
    board = board_of(tmp_path, scores({AGENT: 1, RULE: 5}), [AGENT])
    board.metrics = {"cost": replace(board.metrics["cost"], label="Cost {better}")}
    write_tables(board, tmp_path)
    for name in ("cost", "cost_wins"):
        assert r"\caption{Cost \{better\}" in (tmp_path / f"{name}.tex").read_text()
        assert "Cost {better}" in (tmp_path / f"{name}.md").read_text()
    assert "method: $+$ better, $-$ worse" in (tmp_path / "cost.tex").read_text()


def test_a_parents_table_has_only_its_variants_with_marks_and_times(tmp_path):
    levels = {"base/a": 5, "base/a/untrained": 9, "base/b": 3, "other": 0, "rule": 0}
    levels |= {"child/a": 1, "child/b": 7}
    agents, pairs = ["base", "child", "other"], [("child", "base")]
    board = board_of(tmp_path, scores(levels), agents, on_gpu=["child/b"], further_pairs=pairs)
    write_tables(board, tmp_path, {"base": Training(12, False), "child": Training(30, True)})
    written = pd.read_csv(tmp_path / "cost_against_base.csv").query("task == 'big'").fillna("")
    assert list(written.method) == ["base/a", "child/a", "base/b", "child/b"]
    assert list(written.reference) == ["", "base/a", "", "base/b"]
    assert list(written.verdict) == ["", "better", "", "worse"]
    assert list(written.best) == [False, True, True, False]
    assert list(written.solving_ms) == pytest.approx([2000 / 30] * 4, rel=1e-5)
    rows = (tmp_path / "cost_against_base.md").read_text().splitlines()
    assert rows[2].endswith("| 66.7 | 12 |") and rows[5].endswith("| 66.7 (GPU) | 30 (GPU) |")
    assert "^{+}" in (tmp_path / "cost_against_base.tex").read_text()


def test_a_named_questions_verdict_is_the_mark(tmp_path):
    table, agents = (
        scores({"base": 5, "child": 5, "third": 5, "rule": 0}),
        ["base", "child", "third"],
    )
    board = board_of(tmp_path, table, agents, further_pairs=[("child", "base")])
    asked = {"task": "big", "metric": "cost", "rival": "base", "question": "mine"}
    answers = [asked | {"method": "child", "verdict": "same"}]
    answers += [asked | {"method": "third", "verdict": "worse"}]
    answers += [
        asked | {"method": "base", "rival": "rule", "question": name, "verdict": "worse"}
        for name in ("classical", "base_classical")
    ]
    write_tables(board, tmp_path, answers=answers)
    [file] = tmp_path.glob("*_against_*.csv")
    marks = pd.read_csv(file, keep_default_na=False).set_index(["task", "method"]).verdict
    assert marks["big"].to_dict() == {"base": "", "child": "same", "third": "worse"}
    assert marks["NA"].to_dict() == {"base": "", "child": "undecided", "third": ""}


def test_a_tiny_p_is_not_shown_as_zero():
    assert [probability(p) for p in (2e-22, 0.04321, float("nan"))] == [
        "2e-22",
        "0.0432",
        "\N{EN DASH}",
    ]
