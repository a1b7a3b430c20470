"""The `paper` preset has its sources' settings, and each of its methods runs for a few steps."""

import pytest
from briefly import BriefBench
from ruamel.yaml import YAML
from studies import CHECKOUT

from rlyard.study.commands.init import preset_params
from rlyard.study.params.blocks import family_params, read_params
from rlyard.study.params.extending import resolve_parents
from rlyard.study.params.families import family_names

PARAMS = read_params(CHECKOUT / "params.yaml")
PLAIN_DQN = {"lanes": 1, "n_steps": 1, "double": False, "duelling": False, "reward_scale": 1}
SOURCES = {
    ("dqn", "snake"): PLAIN_DQN | {"discount": 0.99, "target_rate": 0.001, "reward_clip": None},
    ("dqn", "car_following"): PLAIN_DQN | {"discount": 0.8, "hidden": [10, 10], "replay": 2500},
    ("dqn", "CartPole-v1"): PLAIN_DQN | {"discount": 0.9, "batch_size": 10, "stop_at": None},
    ("dqn", "atari_breakout"): PLAIN_DQN | {"update_every": 4, "huber": 1, "replay": 10**6},
    ("q_learning", "Taxi-v4"): {"learning_rate": 0.2, "final_learning_rate": 0.2},
    ("q_learning", "wells"): {"learning_rate": 0.7, "discount": 0.9, "epsilon": 0.3},
    ("n_step_q", "FrozenLake-v1"): {"n_steps": 8, "learning_rate": 0.1, "final_epsilon": 0.01},
    ("monte_carlo", "FrozenLake-v1"): {"discount": 0.95, "final_learning_rate": 0.01},
    ("cross_entropy", "CartPole-v1"): {"episodes": 20, "percentile": 70, "stop_at": None},
}


def preset_of(family):
    return YAML(typ="safe").load(CHECKOUT / "workflow" / family / "presets.yaml")["paper"]


def paper(family):
    return family_params(resolve_parents(preset_params("paper")), family)


def test_control_has_its_sources_settings():
    control = paper("control")
    for (agent, task), expected in SOURCES.items():
        settings = control.method("agents", agent)[1].for_task(task)
        assert settings.model_dump(include=set(expected)) == expected, (agent, task)


def test_transfer_has_the_papers_order_and_its_two_agents_differ_in_nothing_else():
    residual, scratch = (paper("transfer").outline.agents[name] for name in ("residual", "scratch"))
    assert [(phase["trains"], phase["rooms"]) for phase in residual["phases"]] == [
        *[("shared", [1, 2]), ("module", [1]), ("mixing", [2])],
        *[("module", [2]), ("mixing", [3]), ("module", [3])],
    ]
    assert residual | {"phases": None} == scratch | {"phases": None}


@pytest.mark.parametrize("family", family_names())
def test_no_override_of_the_default_study_leaks_in(family):
    agents = preset_of(family).get("agents", {})
    for agent, block in PARAMS[family]["agents"].items():
        for task, changes in block.get("overrides", {}).items():
            assert changes.keys() <= agents[agent]["overrides"][task].keys(), (agent, task)


@pytest.mark.slow
@pytest.mark.parametrize("family", family_names())
def test_each_method_takes_a_few_steps_and_is_scored(tmp_path, family):
    bench = BriefBench(tmp_path, family, "paper")
    for agent in bench.params.outline.agents:
        methods = bench.evaluate(bench.train(agent)).index.unique("method")
        assert any(not method.endswith("untrained") for method in methods), agent
    for baseline in bench.params.outline.baselines:
        assert len(bench.baseline(baseline)), baseline
