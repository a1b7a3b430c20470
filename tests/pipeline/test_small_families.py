"""The six small families from end to end, with a search and agents of the user's own."""

import os
import shutil
import signal

import pandas as pd
import pytest
from studies import CHECKOUT, Study

from rlyard.study.commands.init import init_study

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("small families")]
KEPT = {
    "control": ["dqn", "value_iteration"],
    "games": ["brief_chomp", "minimax"],
    "feedback": ["bayesian", "optimal"],
    "transfer": ["residual", "breadth_first"],
    "populations": ["bee_q", "dynamic_programming"],
    "graph": ["dqn", "greedy"],
}
REUSED = ["games", "transfer", "graph"]  # a user's file imports their packaged agent


@pytest.fixture(scope="module")
def smoke(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("small") / "my study")
    init_study(study.path, "smoke", list(KEPT))
    study.write("agents/control/helper.py", "HELP = 1\n")
    shutil.copy(CHECKOUT / "examples/methods/sarsa.py", study / "agents/control")
    study.append("agents/control/sarsa.py", "from .helper import HELP\n")
    with study.editing() as params:
        for family, (agent, baseline) in KEPT.items():
            block = params[family]
            block["agents"], block["seeds"] = {agent: block["agents"][agent]}, [0]
            block["baselines"] = {baseline: block["baselines"][baseline]}
            block.pop("controls", None)
            block.pop("comparisons", None)
        for family in REUSED:
            [agent] = params[family]["agents"].values()
            source = f"from .{agent['kind']} import Settings, solver, train\n"
            study.write(f"agents/{family}/reused.py", source)
            agent["kind"] = "reused"
        params["control"]["agents"]["sarsa"] = {"kind": "sarsa"}
        params["transfer"]["agents"]["residual"]["phases"][1:] = []
        params["games"]["agents"]["brief_chomp"]["overrides"] = {"chomp": {"epsilon": 0.1}}
        params["games"]["search"] = {
            "agents": ["brief_chomp"],
            "seeds": [0],
            "rows": {"setting": "epsilon", "values": [0.009, 0.5]},
            "columns": {"setting": "learning_rate", "values": [0.3]},
            "curve": "chomp/optimal_moves",
            "better": "higher",
        }
    study.run("snakemake")
    return study


def test_the_report_opens_with_a_row_for_each_family(smoke):
    page = (smoke / "results/report.html").read_text()
    assert page.split("<h2")[0].count('<summary class="line">') == len(KEPT)
    assert list(smoke.summary().family.unique()) == list(KEPT)
    assert (smoke / "results/populations/bees.gif").stat().st_size > 10_000


def test_each_agent_is_scored_on_validation_instances_too(smoke):
    for family, (agent, _) in KEPT.items():
        scores = pd.read_csv(smoke / f"results/{family}/scores/{agent}/0/validation.csv")
        assert set(scores.method) == {agent}


def test_an_own_agent_learns_and_edits_and_a_wider_search_rerun_only_their_stages(smoke, tmp_path):
    returns = smoke.summary().query("task == 'FrozenLake-v1' and metric == 'return'")
    by_method = returns.set_index("method").estimate
    assert by_method["sarsa"] > by_method["sarsa/untrained"] + 0.25
    ranking = pd.read_csv(smoke / "results/games/agents/brief_chomp/search/ranking.csv")
    assert ranking.epsilon.tolist() == [0.5, 0.009] and ranking.final.is_monotonic_decreasing

    study = smoke.copy(tmp_path / "study")
    study.append("agents/control/helper.py", "HELP = 2\n")
    with study.editing() as params:
        params["games"]["search"]["rows"]["values"].append(0.1)
    assert study.scheduled() == {
        *("train control sarsa 0", "evaluate control sarsa 0"),
        *("cell games brief_chomp 0.1 0.3 0", "rank games brief_chomp"),
        *("figures control", "figures games", "report"),
    }


def test_a_killed_dqn_ends_with_the_same_bytes(smoke, tmp_path):
    study, weights = (
        smoke.copy(tmp_path / "study"),
        "results/control/agents/dqn/0/weights.safetensors",
    )
    process = study.start("snakemake", "-f", weights, RLYARD_CHECKPOINT_SECONDS="0")
    study.wait_for(".work/checkpoints/results/control/agents/dqn/0/1.checkpoint", process)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert "snake resumes from its checkpoint" in study.run("snakemake", "-f", weights)
    assert (study / weights).read_bytes() == (smoke / weights).read_bytes()


def test_play_finds_the_studys_agents(smoke):
    assert "played by results/control/agents/dqn/0" in smoke.run(
        "rlyard", "play", "control", "snake"
    )
    assert "did you mean snake?" in smoke.run("rlyard", "play", "control", "snke", fails=True)
    assert "only its code can run them" in smoke.run("rlyard", "play", "games", "chomp", fails=True)
