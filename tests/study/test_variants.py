"""`extends`, and searches over an agent's own grid."""

import re

import pandas as pd
import pytest
from studies import Study

import rlyard
from rlyard.contract import InputError
from rlyard.study.params.blocks import family_params, read_params
from rlyard.study.params.check import check_params


@pytest.fixture
def study(tmp_path, enter):
    study = Study.tsp(tmp_path / "study")
    enter(study)
    return study


def add(study, group, **blocks):
    with study.editing() as params:
        params["tsp"][group].update(blocks)


def search(study, **block):
    with study.editing() as params:
        common = {"agents": ["pomo"], "curve": "validation_gap", "better": "lower"}
        params["tsp"]["search"] = common | block


def test_a_child_has_its_ancestors_settings_but_for_those_given(study):
    add(study, "agents", last={"extends": "deep", "starts": 3, "network": {"hidden": 7}})
    add(study, "agents", deep={"extends": "pomo", "starts": 2, "network": {"layers": 5}})
    add(study, "agents", plain={"extends": "pomo", "network": {}})
    add(study, "baselines", brief={"extends": "local_search", "kicks_per_city": 0.1})
    with study.editing() as params:
        params["tsp"]["comparisons"] = [{"method": "deep", "rival": "pomo"}]
    block = family_params(read_params(), "tsp")
    pomo, last, plain = (block.method("agents", name)[1] for name in ("pomo", "last", "plain"))
    network = pomo.network.model_copy(update={"layers": 5, "hidden": 7})
    assert last == pomo.model_copy(update={"starts": 3, "network": network})
    assert plain.network == type(network)() != pomo.network
    assert block.method("baselines", "brief")[1].kind == "local_search"
    pairs = [("deep", "pomo"), ("last", "deep"), ("plain", "pomo"), ("brief", "local_search")]
    assert block.outline.comparisons == pairs


@pytest.mark.parametrize(
    ("parent", "message"),
    [
        ("pommo", "tsp.agents.a.extends: no agent is pommo; did you mean pomo?"),
        ("local_search", "local_search is one of the baselines"),
        ("a", "goes in a circle: a extends a"),
        ("b", "goes in a circle: a extends b extends a"),
        (["pomo"], "should be the name of one of the agents"),
        (None, "should be the name of one of the agents"),
    ],
)
def test_a_bad_parent_is_named(study, parent, message):
    add(study, "agents", a={"extends": parent}, b={"extends": "a"})
    with pytest.raises(InputError, match=re.escape(message)):
        read_params()


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"values": {"stepz": [1]}}, "did you mean steps?"),
        ({"values": {"steps": [1], "starts, steps": [2]}}, "a setting is named twice"),
        ({"values": {"init_from": ["a"]}}, "cannot be searched"),
        ({"values": {"steps": [1]}, "by": "gap"}, "grids.pomo.by is for baselines"),
        (None, "pomo needs an entry under grids, or else rows and columns"),
    ],
)
def test_a_bad_grid_is_named(study, grid, message):
    search(study, grids={"pomo": grid} if grid else {})
    with pytest.raises(InputError, match=re.escape(message)):
        check_params(read_params())


def test_a_cell_is_stale_when_its_values_go_to_other_settings_but_not_in_a_wider_grid(study):
    def spec(values):
        search(study, grids={"pomo": {"values": values}})
        return check_params(read_params()).of(("cell", "tsp", "pomo")).text

    first = spec({"steps": [2], "network.layers": [2]})
    assert first == spec({"steps": [2, 3], "network.layers": [2]})
    assert first != spec({"network.layers": [2], "steps": [2]})


@pytest.mark.slow
def test_both_tools_follow_a_parent_and_a_wider_grid(tmp_path):
    study = Study.toy(tmp_path / "study")
    study.draws = False
    with study.editing() as params:
        block = params["bandit"]
        block["agents"] = {"averager": block["agents"]["averager"]}
        block["agents"]["child"] = {"extends": "averager"}
        block["search"] = {
            "agents": ["averager"],
            "grids": {"averager": {"values": {"pulls": [2]}}},
            "curve": "payout",
            "better": "lower",
        }
    assert "cell bandit averager 2 0" in study.recomputed("snakemake")
    compared = pd.read_csv(study / "results/comparisons.csv")
    assert ("child", "averager") in set(zip(compared.method, compared.rival, strict=True))

    with study.editing() as params:
        params["bandit"]["search"]["grids"]["averager"]["values"]["pulls"].append(3)
    trained = {stage for stage in study.recomputed("snakemake") if stage.startswith(("c", "t"))}
    assert trained == {"cell bandit averager 3 0"}
    ranking = pd.read_csv(study / "results/bandit/agents/averager/search/ranking.csv")
    assert sorted(ranking.pulls) == [2, 3]

    with study.editing() as params:
        params["bandit"]["agents"]["averager"]["pulls"] = 6
    assert "train bandit child 0" in study.scheduled()
    with pytest.warns(UserWarning, match="averager, child are out of date"):
        rlyard.Study(study.path).scores("bandit")
    assert "train bandit child 0" in study.recomputed("dvc", "repro", "-R", ".")
