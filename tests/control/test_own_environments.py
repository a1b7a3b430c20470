"""A user's environment is read rightly, or else one message says what is wrong with it."""

import logging
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from control.worlds import Doors, Recall, Scripted
from gymnasium import spaces
from gymnasium.envs.toy_text import FrozenLakeEnv
from studies import Study

import rlyard
from rlyard.contract import InputError
from rlyard.families.control import FAMILY
from rlyard.families.control.problem.tasks import load_tasks
from rlyard.study.commands.init import init_study

VECTOR = spaces.Box(-1, 1, (2,))
BRIEF = {"tasks": ["mine"], "overrides": {}, "validations": 1}


class CountsItsSteps(FrozenLakeEnv):
    def reset(self, **given):
        self.age = 0
        return super().reset(**given)

    def step(self, action):
        self.age += 1
        state, reward, ended, _, info = super().step(action)
        return state, reward, ended, self.age == 10, info


def short_lake():
    return gym.make("FrozenLake-v1", max_episode_steps=10)


@pytest.mark.parametrize(
    ("make", "rules"),
    [
        (short_lake, {}),
        (short_lake, {"max_steps": 50}),
        (lambda: gym.wrappers.RecordEpisodeStatistics(short_lake()), {}),
        (CountsItsSteps, {"max_steps": 50}),
        (FrozenLakeEnv, {"max_steps": 10}),
    ],
)
def test_a_time_limit_counts_wherever_it_is(bench_of, make, rules):
    scores = bench_of(make, **rules).baseline("value_iteration")
    assert scores["mine", "return"] == pytest.approx(0.037, abs=5e-4)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: gym.wrappers.TransformReward(env, lambda reward: reward - 1),
        lambda env: gym.wrappers.TransformAction(env, lambda a: 3 - a, env.action_space),
        lambda env: gym.wrappers.TransformObservation(env, lambda s: 15 - s, env.observation_space),
    ],
)
def test_a_model_that_a_wrapper_makes_untrue_is_not_used(bench_of, caplog, wrap):
    bench = bench_of(lambda: wrap(short_lake()))
    assert load_tasks(bench.folder / "test")["mine"].model is None
    assert "is scored on episodes, not exactly" in caplog.text


@pytest.mark.slow
def test_a_reused_array_does_not_defeat_frame_stacking(bench_of):
    bench = bench_of(Recall, frames=2, max_steps=50)
    weights = bench.train("dqn", **BRIEF, steps=4000, n_steps=1, discount=0, reward_scale=1)
    assert bench.evaluate(weights)["agent", "mine", "return"] == 50


def showing(seen):
    return lambda answer: (seen, *answer[1:])


def paying(reward):
    return lambda answer: (answer[0], reward, *answer[2:])


def masking(mask):
    return lambda answer: (*answer[:2], False, False, {"action_mask": mask})


@pytest.mark.parametrize(
    ("seen", "slip", "message"),
    [
        (spaces.Discrete(3), showing(3), r"observation 3, .* Discrete\(3\)"),
        (VECTOR, showing(np.array([0, np.nan])), r"observation \[0.0, nan\], which holds NaN"),
        (spaces.Discrete(3), paying(np.nan), "the reward nan"),
        (VECTOR, paying(np.nan), "the reward nan"),
    ],
)
def test_a_rare_slip_stops_training_with_one_message(bench_of, seen, slip, message):
    bench = bench_of(lambda: Scripted(seen, slip=slip, every=1000))
    agent, changes = ("dqn", {"lanes": 1}) if seen is VECTOR else ("q_learning", {})
    with pytest.raises(InputError, match=f"^mine: its step returned .*{message}"):
        bench.train(agent, **BRIEF, **changes, steps=2000)


@pytest.mark.parametrize(
    ("seen", "slip", "message"),
    [
        (spaces.Discrete(2), showing(-1), r"observation -1, .* Discrete\(2\)"),
        (spaces.Discrete(2, start=1), showing(0), r"observation 0, .* Discrete\(2, start=1\)"),
        (None, showing(1.5), "1.5, which is no whole number"),
        (spaces.Tuple([spaces.Discrete(2)] * 2), showing((0, 2)), r"\(0, 2\), which is out of"),
        (spaces.MultiDiscrete([2, 2]), showing([0, 2]), r"out of range; .* MultiDiscrete"),
        (spaces.Dict(a=VECTOR), showing({"b": [0, 0]}), "no dict with the keys a"),
        (VECTOR, showing([0, 0, 0]), r"has the shape \(3,\)"),
        (VECTOR, showing([0, 1e300]), "too large for float32"),
        (spaces.Box(0, 255, (4, 4, 1), np.uint8), showing(np.full((4, 4, 1), 0.5)), "no uint8"),
        (None, paying(np.inf), "the reward inf"),
        (None, paying(None), "the reward None"),
        (None, paying(np.ones(2)), r"the reward \[1.0, 1.0\]"),
        (None, lambda answer: (*answer[:3], {}), "4 values; Gymnasium asks for 5"),
        (None, lambda answer: (*answer[:3], {}, False), "{} as terminated or truncated"),
        (None, masking([0, 0]), "leaves no legal action"),
        (None, masking([1, 1, 0]), "0 or 1 for each of the 2 options"),
        (None, masking([0, -np.inf]), "0 or 1 for each of the 2 options"),
        (None, lambda answer: 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_a_plain_fault_is_refused_before_training(bench_of, seen, slip, message):
    with pytest.raises(InputError, match=f"control.data.train.tasks.mine: its step.*{message}"):
        bench_of(lambda: Scripted(seen, slip=slip))


def test_one_object_for_all_episodes_is_refused(bench_of):
    only = Scripted()
    with pytest.raises(InputError, match="the same object each time"):
        bench_of(lambda: only)


class DrawsGlobally(Scripted):
    def observe(self):
        return np.random.randint(3)


class SeedsGlobally(DrawsGlobally):
    def reset(self, *, seed=None, options=None):
        np.random.seed(seed)
        return super().reset(seed=seed)


class DropsItsSeed(Scripted):
    def reset(self, *, seed=None, options=None):
        return super().reset()


@pytest.mark.parametrize(
    ("make", "warning"),
    [
        (DrawsGlobally, "ignores its seed"),
        (SeedsGlobally, "ignores its seed"),
        (DropsItsSeed, "ignores its seed"),
        (lambda: Scripted(length=2000), "cut after 1000 steps"),
        (Scripted, None),
    ],
)
def test_what_would_spoil_the_results_is_said_before_training(bench_of, caplog, make, warning):
    with caplog.at_level(logging.WARNING):
        bench_of(make)
    assert len(caplog.messages) == bool(warning)
    assert all("tasks.mine" in message and warning in message for message in caplog.messages)


@pytest.mark.slow
@pytest.mark.parametrize("agent", FAMILY.agents)
def test_agents_learn_the_best_legal_moves(bench_of, agent):
    forms = ["state", "model"] if agent in FAMILY.cpu_only else ["vector"]
    for form in forms:
        bench = bench_of(lambda form=form: Doors(form), episodes=60, max_steps=2)
        scores = bench.evaluate(bench.train(agent, **BRIEF, steps=4000))
        assert scores["agent", "mine", "return"] == pytest.approx(2 * Doors.BEST, abs=0.3)
        assert scores["agent/untrained", "mine", "steps"] == 2


@pytest.mark.slow
def test_baselines_and_test_noise_keep_to_legal_moves(bench_of):
    uniform = (1.5 + 1.5 + 0.5 + 0.5) / 4
    bench = bench_of(lambda: Doors("model"), max_steps=2)
    assert bench.baseline("backward_induction")["mine", "return"] == pytest.approx(2 * Doors.BEST)
    assert bench.baseline("value_iteration")["mine", "return"] == pytest.approx(2 * Doors.BEST)
    assert bench.baseline("random")["mine", "return"] == pytest.approx(2 * uniform)
    bench = bench_of(Doors, episodes=8, max_steps=100, test_epsilon=0.5)
    assert bench.baseline("random")["mine", "return"] == pytest.approx(100 * uniform, abs=12)


@pytest.mark.slow
def test_an_id_may_name_a_module_of_the_study_which_is_then_tracked(tmp_path):
    study = Study(tmp_path / "study")
    init_study(study.path, "smoke", ["control"])
    source = Path(__file__).with_name("worlds.py").read_text()
    study.write("rooms.py", f"{source}\ngym.register('Doors-v0', Doors, max_episode_steps=2)\n")
    with study.editing() as params:
        block = params["control"]
        block["seeds"], block["agents"] = [0], {"q": {"kind": "q_learning", "steps": 500}}
        block["baselines"], block["comparisons"] = {"random": {"kind": "random"}}, []
        for split in block["data"].values():
            split["tasks"] = {"rooms:Doors-v0": {}}
    study.run("snakemake")
    assert set(rlyard.Study(study.path).scores("control").task) == {"rooms:Doors-v0"}
    assert not study.scheduled()
    study.write("rooms.py", (study / "rooms.py").read_text().replace("float(action)", "1.0"))
    assert {"train control q 0", "baseline control random"} <= study.scheduled()
