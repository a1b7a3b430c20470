from itertools import combinations

import pandas as pd
from matplotlib.text import Text
from report.boards import board_of, scores

from rlyard.report import charts


def test_the_frontier_has_the_methods_that_no_cheaper_one_matches():
    points = {"best": (9, 0), "tie": (3, 2), "good": (2, 2), "slow": (5, 3), "quick": (1, 8)}
    assert charts.frontier(points | {"as_quick": (1, 9)}) == ["quick", "good", "best"]


def test_each_task_names_its_points_apart_and_keeps_a_gpu_off_the_frontier(tmp_path):
    levels = {"agent": 9, "agent/untrained": 0, "rule": 5} | dict.fromkeys("abcd", 4.99)
    table = scores(levels, noise=0)
    board = board_of(tmp_path, table, ["agent"], "higher", pooled=False, on_gpu=["agent"])
    figure = charts.quality_against_cost(board, charts.agent_colours(["agent"]))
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
