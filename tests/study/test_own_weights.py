import shutil

import numpy as np
import pytest
from studies import Study

import rlyard
from rlyard.contract import InputError
from rlyard.learn.parts import join_part
from rlyard.learn.weights import OWN_AGENT, OWN_CODE, load_weights, save_weights
from rlyard.study.base.layout import INSTALLED, WEIGHTS, Layout
from rlyard.study.commands.init import init_study
from rlyard.study.commands.trained import trained_part
from rlyard.study.params.blocks import read_params

POINTS = [[0, 0], [3, 4], [5, 1], [9, 9], [2, 7]]
COPIED = {OWN_AGENT: "flip", OWN_CODE: "0" * 32}


def schedule(weights):
    graph = weights.with_name("graph.dot")
    graph.write_text("digraph { a [label=add]; b [label=mul]; a -> b }")
    return rlyard.schedule(graph, deadline=9, weights=weights)


USES = {
    "tsp": lambda weights: rlyard.solve_tsp(POINTS, weights=weights),
    "vrp": lambda weights: rlyard.solve_vrp(POINTS, weights=weights),
    "hls": schedule,
    "bbo": lambda weights: rlyard.minimize(sum, [(0, 1)], budget=10, weights=weights),
}


@pytest.mark.parametrize("keeps_kind", [False, True])
@pytest.mark.parametrize(
    "name", ["tsp/pomo", "vrp/steered", "hls/move", "bbo/portfolio", "bbo/rlde_afl"]
)
def test_no_solver_runs_weights_that_fit_but_are_an_own_agents(tmp_path, name, keeps_kind):
    family, agent = name.split("/")
    shipped = INSTALLED / f"families/{family}/solving/{agent}.safetensors"
    weights, description = load_weights(shipped, family)
    if keeps_kind:
        description |= COPIED
    else:
        description["settings"]["kind"] = "flip"
    save_weights(tmp_path / "w", weights, description)
    with pytest.raises(InputError, match=rf'own agent, flip.*load\("{family}", "flip"\)\.solver'):
        USES[family](tmp_path / "w")


def test_play_skips_own_agents_unless_one_is_named(tmp_path, monkeypatch):
    init_study(tmp_path / "study", "smoke", ["control"])
    monkeypatch.chdir(tmp_path / "study")
    block, files = read_params()["control"], []
    own, packaged = list(block["agents"])[:2]
    for name, marks in [(own, COPIED), (packaged, {})]:
        files.append(Layout("control").training(name, block["seeds"][0]) / WEIGHTS)
        files[-1].parent.mkdir(parents=True)
        description = {"family": "control", "settings": block["agents"][name]} | marks
        save_weights(files[-1], join_part("maze", {"values": np.zeros(2)}, {}), description)
    assert trained_part("control", "maze", None, None)[0] == files[1]
    files[1].unlink()
    for agent, weights in [(own, None), (None, files[0]), (None, None)]:
        with pytest.raises(InputError, match="own agent, flip"):
            trained_part("control", "maze", agent, weights)


@pytest.mark.slow
def test_training_marks_a_studys_copy_of_a_family_and_not_the_packages(tmp_path):
    study = Study(tmp_path / "study", draws=False)
    init_study(study.path, "smoke", ["feedback"])
    file = "results/feedback/agents/bayesian/0/weights.safetensors"
    study.run("snakemake", file)
    assert OWN_CODE not in load_weights(study / file, "feedback")[1]
    shutil.copytree(INSTALLED / "families/feedback", study / "families/feedback")
    study.append("families/feedback/agents/bayesian.py", "\nEDITED = True\n")
    study.run("snakemake", file)
    assert load_weights(study / file, "feedback")[1][OWN_AGENT] == "bayesian"
