from itertools import combinations

import matplotlib
import pandas as pd
from matplotlib.text import Text
from report.boards import board_of, scores

from rlyard.contract import Family, Metric
from rlyard.report import charts
from rlyard.report.section import Section


def test_the_frontier_has_the_methods_that_no_cheaper_one_matches():
    points = {"best": (9, 0), "tie": (3, 2), "good": (2, 2), "slow": (5, 3), "quick": (1, 8)}
    assert charts.frontier(points | {"as_quick": (1, 9)}) == ["quick", "good", "best"]


def test_a_log_axis_cuts_an_interval_short_only_where_no_score_lies(tmp_path):
    def left_edge(table):
        board = board_of(tmp_path, table, ["a"])
        board.metrics = {"cost": Metric(label="Gap", better="lower", log_scale=True)}
        [axes] = charts.scores(board, {"NA": "cost"}, charts.agent_colours(["a"])).axes
        return axes.get_xlim()[0], board.interval("NA", "a").ci_low

    table = scores({"a": 0.3}, tasks=["NA"], instances=8)
    edge, low = left_edge(table)
    assert edge < low < -0.1
    edge, low = left_edge(table.assign(value=table.value**2 * 10.0**table.seed))
    assert low < -0.1 < edge < 0


def test_each_task_names_its_points_apart_and_keeps_a_gpu_off_the_frontier(tmp_path):
    levels = {"agent": 9, "agent/untrained": 0, "rule": 5} | dict.fromkeys("abcd", 4.99)
    table = scores(levels, noise=0)
    board = board_of(tmp_path, table, ["agent"], "higher", pooled=False, on_gpu=["agent"])
    figure = charts.quality_against_cost(board, board.judged_by(), charts.agent_colours(["agent"]))
    figure.draw_without_rendering()
    assert len(figure.axes) == 2
    for axes in figure.axes:
        assert {text.get_text() for text in axes.texts} == {"agent (GPU)", "rule", *"abcd"}
        assert [text.get_text() for text in axes.texts if text.get_weight() == "bold"] == ["rule"]
        assert "GPU" in axes.get_xlabel()
        boxes = map(Text.get_window_extent, axes.texts)
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_a_pairs_learning_curves_share_their_axes():
    agents = ["base", "other", "child", "grandchild"]
    rows = [(agent, 0, "gap", step, 1.0) for agent in agents for step in (0, 1)]
    curves = pd.DataFrame(rows, columns=["agent", "seed", "metric", "step", "value"])
    pairs = [("grandchild/x", "child/x"), ("child", "base"), ("other", "rule")]
    figure = charts.learning_curves(curves, {"gap": "Gap"}, charts.agent_colours(agents), pairs)
    drawn = [[line.get_label() for line in axes.lines] for axes in figure.axes]
    assert drawn == [["base", "child", "grandchild"], ["other"]]


def test_a_long_label_stays_beside_its_curve():
    rows = [("agent", 0, "gap", step, 1.0) for step in (0, 1)]
    curves = pd.DataFrame(rows, columns=["agent", "seed", "metric", "step", "value"])
    labels = {"gap": "Log10 of the evaluations needed on validation"}
    with matplotlib.rc_context(charts.STYLE):
        figure = charts.learning_curves(curves, labels, charts.agent_colours(["agent"]))
        figure.draw_without_rendering()
    label = figure.axes[0].yaxis.label.get_window_extent()
    assert figure.legends[0].get_window_extent().y1 < label.y0 < label.y1 < figure.bbox.y1


def test_a_task_shows_the_methods_that_ran_it_by_the_metric_of_its_questions(tmp_path):
    table = pd.concat([scores({"a": 1, "rule": 2}), scores({"a": 50, "rule": 60}, metric="error")])
    board_of(tmp_path, table[(table.task == "NA") | (table.method == "a")], ["a"])
    metrics = {name: Metric(label=name, better="lower") for name in ("cost", "error")}
    section = Section(
        name="toy",
        family=Family(title="Toy", metrics=metrics, agents={}, baselines={}, data=None),
        out=tmp_path,
        data={},
        trainings={"a": {}},
        evaluation=None,
        outputs={"a": [tmp_path]},
        questions={"NA/classical": {"metric": "error"}},
    )
    drawn = {}
    section._add_learning_curves = lambda colours: None
    section.add_figure = lambda name, figure, caption: drawn.update({name: figure})
    with matplotlib.rc_context():
        section.add_standard_figures()
    asked, other = drawn["scores"].axes
    assert asked.get_xlim()[0] > 40 and other.get_xlim()[1] < 5
    assert [label.get_text() for label in other.get_yticklabels()] == ["a"]
