"""A trimmed smoke study from end to end, with two functions of the user's own."""

import json
import zipfile

import ioh
import pandas as pd
import pytest
from studies import Study

from rlyard import minimize
from rlyard.study.commands.init import init_study

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("bbo study")]
MINE = """
from offsets import DEPTH

def bowl(x):
    return ((x - 1) ** 2).sum(0) - DEPTH

def cliff(x):
    return float("nan") if x[0] < 0 else abs(x[1]) + x[0] - 7
"""


@pytest.fixture(scope="module")
def smoke(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("bbo") / "study")
    init_study(study.path, "smoke", ["bbo"])
    study.write("own/offsets.py", "DEPTH = float(open('own/obs.csv').read())\n")
    study.write("own/obs.csv", "50")
    (study / "own/my functions.py").write_text(MINE, encoding="utf-8-sig", newline="\r\n")
    with study.editing() as params:
        bbo = params["bbo"]
        bbo["seeds"] = [0]
        bbo["agents"] = {"rlde_afl": bbo["agents"]["rlde_afl"]}
        bbo["baselines"] = {name: bbo["baselines"][name] for name in ("random_search", "cma_es")}
        bbo.update(controls={}, comparisons=[])
        bbo["agents"]["rlde_afl"]["trains_on"] = ["bbob", "cliff"]
        bbo["evaluation"]["runs"] = 2
        for data in bbo["data"].values():
            data.update(own_file="own/my functions.py", files=["own/obs.csv"])
            data["own"] = {
                "bowl": {
                    "function": "bowl",
                    "bounds": [[0, 3], [2, 2]],
                    "optimum": -49,
                    "vectorized": True,
                },
                "cliff": {
                    "function": "cliff",
                    "bounds": [[-1, 1], [-1, 1]],
                    "budget": 450,
                    "runs": 3,
                },
            }
    study.run("snakemake")
    return study


def test_every_method_is_scored_on_every_task(smoke):
    summary = smoke.summary().query("metric == 'targets_reached'")
    table = summary.pivot(index="method", columns="task", values="estimate")
    assert set(table) == {"bbob", "bbob_unseen", "cec3", "bowl", "cliff"}
    assert set(table.index) == {"rlde_afl", "rlde_afl/untrained", "random_search", "cma_es"}
    assert table.notna().all(axis=None) and table.bowl["cma_es"] == 1
    assert (table.bbob["random_search"] < table.bbob.drop("random_search")).all()


def test_the_page_has_this_familys_parts_and_says_which_optimum_is_unknown(smoke):
    page = (smoke / "results/report.html").read_text()
    assert page.count('src="data:image/png;base64,') == 6
    assert "The optimum of cliff is unknown" in page and "optimum of bowl" not in page
    assert "Final error on each function" in page and "<td>log_error</td>" in page


def test_the_export_is_in_iohs_format_and_agrees_with_the_scores(smoke, tmp_path):
    problem, logger = ioh.get_problem(1, 1, 2), ioh.logger.Analyzer(root=str(tmp_path))
    problem.attach_logger(logger)
    problem([0, 0])
    problem.reset()
    logger.close()
    theirs = json.loads(next(tmp_path.rglob("*.json")).read_text())

    with zipfile.ZipFile(smoke / "results/bbo/iohanalyzer.zip") as archive:
        ours = json.loads(archive.read("rlde_afl/IOHprofiler_f8_bbob8.json"))
        [scenario] = ours["scenarios"]
        header, tables = (
            "evaluations raw_y\n",
            archive.read(f"rlde_afl/{scenario['path']}").decode(),
        )
    assert next(tmp_path.rglob("*.dat")).read_text().startswith(header)
    assert ours.keys() == theirs.keys() and scenario.keys() == theirs["scenarios"][0].keys()
    run, model = scenario["runs"][0], theirs["scenarios"][0]["runs"][0]
    assert run.keys() == model.keys()
    # iohinspector makes a record of `best`, which needs just these fields.
    assert run["best"].keys() == model["best"].keys() == {"evals", "y", "x"}
    assert isinstance(run["best"]["x"], list)

    ends = pd.DataFrame([map(float, table.split()[-2:]) for table in tables.split(header)[1:]])
    scores = pd.read_csv(smoke / "results/bbo/scores/rlde_afl/0/scores.csv")
    score = scores.query("instance == 'f8_i1' and method == 'rlde_afl' and metric == 'log_error'")
    assert set(ends[0]) == {2000} and ends[1][:2].prod() ** 0.5 == pytest.approx(
        10 ** score.value.item()
    )


def test_an_agent_is_validated_on_no_test_instance_and_no_unseen_function(smoke):
    folder = smoke / "results/bbo/scores/rlde_afl/0"
    validated, tested = (pd.read_csv(folder / f"{name}.csv") for name in ("validation", "scores"))
    assert set(validated.task) == {"bbob", "cec3", "bowl", "cliff"}
    assert not set(validated.instance) & set(tested.instance)
    assert set(validated.query("task == 'bbob'").instance) == {"f8_i1001", "f10_i1001"}


def test_a_studys_weights_serve_minimize(smoke):
    weights = smoke / "results/bbo/agents/rlde_afl/0/weights.safetensors"
    result = minimize(lambda x: x @ x, [(-1, 2)] * 2, budget=600, weights=weights)
    assert result.method == "rlde_afl" and result.fun < 1e-3


def test_an_edit_to_the_users_file_makes_results_stale(smoke, tmp_path):
    study = smoke.copy(tmp_path / "study")
    study.append("own/my functions.py", "\nbowl = cliff\n")
    assert {"train bbo rlde_afl 0", "baseline bbo cma_es"} <= study.scheduled()
