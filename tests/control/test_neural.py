from itertools import count

import numpy as np
import pytest
import torch
from control.worlds import Doors
from jobs import Bench
from PIL import Image

from rlyard.contract import InputError
from rlyard.families.control.neural.network import build_network
from rlyard.families.control.neural.training import Validator
from rlyard.families.control.problem.envs.making import make_env
from rlyard.families.control.settings import Rules
from rlyard.families.control.solving.play import replay
from rlyard.learn.parts import join_part, split_parts
from rlyard.study.work.checkpoints import INTERVAL, Checkpoints

SNAKE = {"discount": 0.9, "reward_scale": 0.3, "reward_clip": 1, "steps": 40_000}


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["dqn", "reinforce", "cross_entropy"])
def test_agents_balance_the_pole(tmp_path, agent):
    bench = Bench(tmp_path, "control", tasks={"CartPole-v1": {}}, episodes=4)
    tuned = bench.params.outline.agents[agent]["overrides"].get("CartPole-v1", {})
    scores = bench.evaluate(bench.train(agent, **tuned | {"overrides": {}, "stop_at": 400}))
    assert (
        scores["agent", "CartPole-v1", "return"]
        > 300
        > scores["agent/untrained", "CartPole-v1", "return"]
    )
    assert bench.curves().step.max() < bench.settings.steps


@pytest.mark.slow
def test_dqn_learns_to_eat_and_is_replayed(tmp_path, capsys):
    tasks = {"snake": {"id": "rlyard/Snake-v0", "max_steps": 100}}
    bench = Bench(tmp_path, "control", tasks=tasks, episodes=8)
    weights = bench.train("dqn", **SNAKE, overrides={}, validations=2)
    assert (
        bench.evaluate(weights)["agent", "snake", "return"]
        > 0
        > bench.baseline("random")["snake", "return"]
    )

    part = split_parts(weights)["snake"]
    replay(part, None, 3, None)
    *_, last_step, ending = capsys.readouterr().out.splitlines()
    replay(part, None, 3, tmp_path / "snake.gif")
    assert capsys.readouterr().out.strip() == ending
    with Image.open(tmp_path / "snake.gif") as gif:
        assert last_step.startswith((f"step {gif.n_frames - 1},", f"step {gif.n_frames},"))


@pytest.mark.slow
def test_dqn_learns_without_the_duelling_head_and_its_weights_say_so(bench_of, capsys):
    bench = bench_of(lambda: Doors("vector"), episodes=60, max_steps=2)
    changes = {"overrides": {}, "validations": 1, "steps": 3000}
    weights = bench.train("dqn", **changes, duelling=False)
    assert weights["mine/head.4.bias"].shape == (4,)
    scores = bench.evaluate(weights)
    assert scores["agent", "mine", "return"] == pytest.approx(2 * Doors.BEST, abs=0.3)
    replay(split_parts(weights)["mine"], None, 0, None)
    assert "The episode returned" in capsys.readouterr().out
    with pytest.raises(InputError, match="duelling is false"):
        bench.module.check_start(bench.method("agents", "dqn", {})[1], weights)


@pytest.mark.parametrize(
    ("agent", "changes"),
    [("dqn", {"warm_up": 8, "update_every": 4}), ("reinforce", {"episodes": 2})],
)
def test_a_run_with_masks_resumes_to_the_same_bytes(
    bench_of, monkeypatch, tmp_path, agent, changes
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(INTERVAL, "0")
    bench, rounds = bench_of(lambda: Doors("vector"), max_steps=3), count()
    changes = changes | {"tasks": None, "overrides": {}, "steps": 48, "lanes": 4, "validations": 2}
    whole, validate = bench.train(agent, **changes), Validator.validate_if_due

    def fails_once(*arguments):
        if next(rounds) == 7:
            raise KeyboardInterrupt
        validate(*arguments)

    monkeypatch.setattr(Validator, "validate_if_due", fails_once)
    with pytest.raises(KeyboardInterrupt):
        bench.train(agent, checkpoints=Checkpoints("run", "key"), **changes)
    resumed = bench.train(agent, checkpoints=Checkpoints("run", "key"), **changes)
    assert next(rounds) == 13  # only the broken round was repeated
    assert all(np.array_equal(resumed[name], whole[name]) for name in whole)


def test_a_weights_file_cannot_make_play_import_a_module():
    with pytest.raises(InputError, match="would import a module"):
        replay(split_parts(join_part("x", {}, {"id": "this:X-v0"}))["x"], None, 0, None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "rules", "steps", "first_layer"),
    [
        ("minatar", {"id": "MinAtar/Breakout-v1"}, 600, (16, 4, 3, 3)),
        ("ale_py", {"id": "ALE/Breakout-v5", "frames": 4, "max_steps": 800}, 700, (32, 4, 8, 8)),
    ],
)
def test_dqn_trains_on_pixels(tmp_path, module, rules, steps, first_layer):
    pytest.importorskip(module)
    # Random validation episodes tie, so that the last weights are kept and not the first.
    bench = Bench(tmp_path, "control", tasks={"game": rules | {"test_epsilon": 1}}, episodes=1)
    settings = {"steps": steps, "lanes": 1, "warm_up": steps - 300, "batch_size": 8, "hidden": [32]}
    weights = bench.train("dqn", **settings, overrides={}, validations=1)
    assert bench.curves().step.tolist() == [0, steps]
    start = build_network(make_env(Rules(**rules)), [32], 0, {})
    assert weights["game/eyes.0.weight"].shape == first_layer
    for name, untrained in start.named_parameters():
        assert not np.array_equal(weights[f"game/{name}"], untrained.detach()), name


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_weights_from_a_gpu_play_on_the_cpu(tmp_path, capsys):
    bench = Bench(tmp_path, "control", tasks={"CartPole-v1": {}}, episodes=2)
    replay(split_parts(bench.train("dqn", steps=3000, overrides={}))["CartPole-v1"], None, 0, None)
    assert "The episode returned" in capsys.readouterr().out
