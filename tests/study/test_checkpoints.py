"""Every trainer, stopped after a checkpoint and started afresh, ends with the same bytes."""

import json
from pathlib import Path

import numpy as np
import pytest
from jobs import Bench
from studies import CHECKOUT

from rlyard.contract import InputError
from rlyard.study.params.blocks import read_params
from rlyard.study.params.families import family_names
from rlyard.study.work.checkpoints import Checkpoints
from rlyard.study.work.state import capture, restore

ONE_TASK = {"overrides": {}, "validations": 2}
POLE = {"tasks": {"CartPole-v1": {}}}
PIXELS = {"tasks": {"game": {"id": "MinAtar/Breakout-v1", "frames": 2}}}
TSP = {"sets": [{"cities": 8, "count": 2}]}
HLS = {"sets": [{"generator": "kernel", "count": 13, "operations": [15, 20]}], "passes": 2}
SMALL = {"tsp": TSP, "hls": HLS, "control": {"tasks": {"Taxi-v4": {}, "CartPole-v1": {}}}}
TRAINERS = [
    ("tsp", "pomo", TSP, {"steps": 4}),
    ("tsp", "attention", TSP, {"steps": 4}),
    ("bbo", "rlde_afl", {}, {"batches": 3}),
    ("bbo", "gleet_pso", {}, {"batches": 3}),
    ("hls", "priority", HLS, {}),
    ("hls", "move", HLS, {"baseline": "greedy"}),
    ("control", "dqn", POLE, ONE_TASK | {"warm_up": 100, "steps": 800, "target_every": 3}),
    (
        "control",
        "dqn",
        PIXELS,
        ONE_TASK | {"warm_up": 50, "steps": 300, "lanes": 4, "batch_size": 4},
    ),
    ("control", "reinforce", POLE, ONE_TASK),
    ("control", "ppo", {"tasks": {"Pendulum-v1": {}}}, {"overrides": {}, "tasks": ["Pendulum-v1"]}),
    ("control", "n_step_q", {"tasks": {"Taxi-v4": {}, "Blackjack-v1": {}}}, {"steps": 1000}),
    ("control", "model_based", {"tasks": {"Taxi-v4": {}}}, {}),
    ("games", "brief_chomp", {"games": {"chomp": {"game": "chomp", "rows": 4, "columns": 4}}}, {}),
    ("feedback", "bayesian", {}, {}),
    ("transfer", "residual", {}, {}),
    ("populations", "evolver", {}, {}),
    ("populations", "bee_q", {}, {}),
    ("graph", "dqn", {}, {}),
]


# Any other agent of a family is tried as the smoke preset has it.
PARAMS = read_params(CHECKOUT / "params.yaml")
TRIED = {(family, PARAMS[family]["agents"][agent]["kind"]) for family, agent, *_ in TRAINERS}
TRAINERS += [
    (family, agent, SMALL.get(family, {}), {"overrides": {}} if "overrides" in block else {})
    for family in family_names()
    for agent, block in PARAMS[family]["agents"].items()
    if (family, block["kind"]) not in TRIED
]


class Stopping(Checkpoints):
    """Saves after `every` steps, and stops the run there."""

    def __init__(self, every, key="key"):
        super().__init__(Path("run"), key)
        self.left = every

    def is_due(self):
        self.left -= 1
        return self.left == 0

    def save(self, *arguments):
        super().save(*arguments)
        if self.left == 0:
            raise KeyboardInterrupt


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def as_bytes(weights):
    return {name: np.asarray(array).tobytes() for name, array in weights.items()}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "agent", "data", "changes"), TRAINERS, ids=lambda v: v if isinstance(v, str) else ""
)
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, family, agent, data, changes):
    bench, counter = Bench(tmp_path, family, "smoke", **data), Stopping(-1)
    unbroken, curves = bench.train(agent, checkpoints=counter, **changes), bench.curves()
    third = (-1 - counter.left + 2) // 3
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            bench.train(agent, checkpoints=Stopping(third), **changes)
    rest = Stopping(-1)
    assert as_bytes(bench.train(agent, checkpoints=rest, **changes)) == as_bytes(unbroken)
    assert bench.curves().equals(curves) and rest.left == counter.left + 2 * third


def test_a_foreign_checkpoint_is_ignored_and_a_corrupt_one_is_named(tmp_path):
    bench = Bench(tmp_path, "populations", "smoke")
    with pytest.raises(KeyboardInterrupt):
        bench.train("bee_q", seed=1, checkpoints=Stopping(15, "other params"))
    fresh = as_bytes(bench.train("bee_q"))
    assert as_bytes(bench.train("bee_q", checkpoints=Stopping(-1))) == fresh

    [file] = Path(".work/checkpoints/run").iterdir()
    file.write_bytes(file.read_bytes()[:-1] + b"?")
    with pytest.raises(InputError, match=r"0\.safetensors: this checkpoint is corrupt"):
        bench.train("bee_q", checkpoints=Stopping(-1, "other params"))
    assert as_bytes(bench.train("bee_q", checkpoints=Stopping(-1, "other params"))) == fresh


def test_state_comes_back_with_its_types():
    state = {(1, "a"): np.float32(0.39), 2: [(1, 2), {"x": True}], "array": np.array([0.5, 1.5])}
    arrays = {}
    saved = json.loads(json.dumps(capture(state, arrays)))
    assert repr(restore({"array": np.zeros(2, int), "gone": 1}, saved, arrays)) == repr(state)
