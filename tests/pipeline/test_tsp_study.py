"""The smoke preset from end to end, with real instances to train and test on."""

import os
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from studies import Study

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("tsp study")]

SQUARE = "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 9 9\n3 0 9\n4 9 0\n"


@pytest.fixture(scope="module")
def smoke(tmp_path_factory):
    root = tmp_path_factory.mktemp("smoke")
    study = Study.tsp(root / "study")
    for folder in ("maps", "my squares"):
        (root / folder).mkdir()
    cities = "".join(f"{k + 1} {k * 37 % 101} {k * k % 89}\n" for k in range(60))
    (root / "maps/town.tsp").write_text(SQUARE.replace("4", "60", 1).split("1 0 0")[0] + cities)
    (root / "my squares/square.tsp").write_text(SQUARE)
    (root / "my squares/<b>odd.tsp").write_text(SQUARE.replace("EUC_2D", "MAN_2D"))

    with study.editing() as params:
        params["tsp"]["train_folders"] = {"maps": "../maps"}
        params["tsp"]["test_folders"] = {"squares": str(root / "my squares")}
        if "RLYARD_TEST_DATA" in os.environ:
            folder = Path(os.environ["RLYARD_TEST_DATA"]).resolve() / "tsplib"
            params["tsp"]["test_folders"]["tsplib"] = str(folder)
        params["tsp"]["evaluation"]["largest_instance"] = 60
        del params["tsp"]["agents"]["attention"]  # its stages are the same as pomo's
        del params["tsp"]["controls"]["attention/greedy"], params["tsp"]["comparisons"]
    study.run("snakemake")
    return study


def test_the_summary_has_every_method_with_sound_intervals(smoke):
    summary = smoke.summary()
    assert ",".join(summary) == "family,task,method,metric,estimate,ci_low,ci_high,runs,cpu_seconds"
    assert (summary.ci_low <= summary.estimate).all() and (
        summary.estimate <= summary.ci_high
    ).all()
    gaps = summary.query("task == 'uniform20' and metric == 'gap'").set_index("method")
    assert (gaps.estimate >= 0).all() and (gaps.cpu_seconds > 0).all()
    assert gaps.runs["pomo/x8"] == gaps.runs["pomo/greedy/untrained"] == 2
    for better, worse in [
        ("pomo/x8", "pomo/all_starts"),
        ("pomo/all_starts", "pomo/greedy"),
        ("pomo/local_search", "pomo/greedy"),
        ("local_search_long", "farthest_insertion"),
        ("farthest_insertion", "nearest_neighbour"),
    ]:
        assert gaps.estimate[better] < gaps.estimate[worse]


def test_a_folder_without_optima_has_lengths_only(smoke):
    rows = smoke.summary().query("task == 'squares'")
    assert set(rows.metric) == {"length"}
    assert rows.set_index("method").estimate["local_search"] == 36


def test_tsplib_is_a_test_set_with_gaps(smoke, tsplib):
    scores = pd.read_csv(smoke / "results/tsp/scores/local_search_long/scores.csv")
    berlin = scores.query("instance == 'berlin52' and seed == 0").set_index("metric").value
    assert berlin.to_dict() == {"gap": 0, "length": 7542}
    gaps = smoke.summary().query("metric == 'gap'")
    assert "pomo/x8" in set(gaps.query("task == 'tsplib'").method)
    assert "pomo/x8" not in set(gaps.query("task == 'tsplib_matrix'").method)
    assert "linhp318.tsp: fixed edges" in (smoke / "results/report.html").read_text()


def test_the_page_stands_alone_and_keeps_file_names_as_text(smoke):
    page = (smoke / "results/report.html").read_text()
    assert page.count('src="data:image/png;base64,') == page.count("src=") == 4
    text = re.sub(r"base64,[\w+/=]+", "", page)
    assert "http" not in text and "<script" not in text
    assert "&lt;b&gt;odd.tsp" in page and "<b>odd" not in page


def test_a_barely_trained_agent_is_far_behind_local_search(smoke):
    """Two seeds are too few for a verdict among so many comparisons, but give an interval."""
    rows = pd.read_csv(smoke / "results/comparisons.csv").set_index(["task", "method", "rival"])
    row = rows.loc["all", "pomo/greedy", "local_search_long"]
    assert row.ci_low > 5 and row.verdict != "better"


def test_a_second_training_gives_the_same_bytes(smoke, tmp_path):
    shutil.copytree(smoke.path.parent, tmp_path / "again", symlinks=True)
    again = Study(tmp_path / "again/study")
    stages = [f"workflow/tsp/dvc.yaml:{step}@pomo-1" for step in ("train", "evaluate")]
    assert len(again.recomputed("dvc", "repro", "--force", "--single-item", *stages)) == 2
    files = again.repeatable_files()
    assert files == smoke.repeatable_files()
    assert len({files[f"results/tsp/agents/pomo/{seed}/curve.csv"] for seed in (0, 1)}) == 2

    (tmp_path / "again/maps/town.tsp").write_text(SQUARE.replace("9", "8"))
    assert "train tsp pomo 0" in again.scheduled()
