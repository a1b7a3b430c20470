"""A trimmed smoke study from end to end, with folders of the user's own graphs."""

import shutil

import pandas as pd
import pytest
from studies import CHECKOUT, Study

from rlyard import schedule
from rlyard.study.commands.init import init_study

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("hls")]


@pytest.fixture(scope="module")
def smoke(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("hls") / "study")
    init_study(study.path, "smoke", ["hls"])
    for folder in ("mine", "more"):
        (study / folder).mkdir()
    shutil.copy(CHECKOUT / "examples/filter.dot", study / "mine/<b>.dot")
    shutil.copy(CHECKOUT / "examples/units.yaml", study / "mine/library.yaml")
    (study / "more/pair.gv").write_text("digraph { node [label=mul] a -> b; c }")
    with study.editing() as params:
        hls = params["hls"]
        hls.update(seeds=[0], test_folders={"mine": "mine"}, train_folders={"more": "more"})
        hls.update(controls={"priority": ["two_way_list"]}, comparisons=[])
        del hls["agents"]["move"]
        hls["baselines"] = {
            name: hls["baselines"][name] for name in ("asap", "two_way_list", "lower_bound")
        }
    study.run("snakemake")
    return study


def test_the_summary_has_every_stage_of_the_agent_between_its_bounds(smoke):
    table = smoke.summary().pivot(index="method", columns=["metric", "task"], values="estimate")
    assert {"priority/greedy/untrained", "priority/warm_start", "priority/greedy"} < set(
        table.index
    )
    for task in ("kernel", "layered", "mine"):
        units = table.units[task]
        assert units.lower_bound == units.min() and units.asap == units.max()
    assert table.latency.scarce.lower_bound == table.latency.scarce.min()
    assert table.excess.loc["lower_bound"].isna().all() and table.excess.scarce.isna().asap


def test_the_folders_library_and_factors_are_used(smoke):
    examples = CHECKOUT / "examples"
    areas = [
        schedule(
            examples / "filter.dot",
            latency_factor=f,
            library=examples / "units.yaml",
            method="asap",
        ).area
        for f in (1, 1.5, 2)
    ]
    row = smoke.summary().query("task == 'mine' and method == 'asap' and metric == 'units'")
    assert row.estimate.item() == pytest.approx(sum(areas) / 3)


def test_the_page_has_a_gantt_chart_and_says_what_is_proven(smoke):
    page = (smoke / "results/report.html").read_text()
    assert page.count('src="data:image/png;base64,') == 4 and "mine (units), 3 of 3" in page
    assert "to lower_bound" not in page and "<b>" not in page


def test_the_lower_bound_enters_no_verdict(smoke):
    rivals = set(pd.read_csv(smoke / "results/comparisons.csv").rival)
    assert "two_way_list" in rivals and "lower_bound" not in rivals


def test_a_studys_weights_serve_schedule(smoke):
    weights = smoke / "results/hls/agents/priority/0/weights.safetensors"
    assert (
        schedule(CHECKOUT / "examples/filter.dot", deadline=30, weights=weights).method
        == "priority"
    )
