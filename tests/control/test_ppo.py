from itertools import count

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium import spaces
from hypothesis import given, settings
from hypothesis import strategies as st
from jobs import Bench
from torch.distributions import Categorical, Normal

from rlyard.contract import InputError
from rlyard.families.control.agents import ppo
from rlyard.families.control.agents.ppo import assess
from rlyard.families.control.neural.actor_critic import (
    Choices,
    Continuous,
    Moments,
    build_actor_critic,
)
from rlyard.families.control.problem.episodes import Step
from rlyard.study.work.checkpoints import INTERVAL, Checkpoints

BRIEF = {"steps": 768, "lanes": 4, "horizon": 24, "epochs": 4, "minibatches": 2, "hidden": [16]}
BRIEF |= {"validations": 1, "learning_rate": 0.02}
CUE = spaces.Discrete(2)
# A space, and how it shows a cue of 0 or 1.
SIGHTS = {
    "state": (CUE, lambda cue: cue),
    "large": (spaces.Box(-np.inf, np.inf, (1,)), lambda cue: [5000 + 100 * cue]),
    "dict": (spaces.Dict(a=CUE, b=spaces.Box(0, 1, (2,))), lambda cue: {"a": cue, "b": [0, 1]}),
    "tuple": (spaces.Tuple([spaces.Box(0, 1, (1,)), CUE]), lambda cue: ([1], cue)),
    "bytes": (spaces.Box(0, 255, (2, 2), np.uint8), lambda cue: np.full((2, 2), 200 * cue)),
    "image": (spaces.Box(0, 255, (4, 4, 1), np.uint8), lambda cue: np.full((4, 4, 1), 200 * cue)),
}
# A space, and the right action for each cue.
MOVES = {
    "one": (spaces.Discrete(3, start=5), [7, 5]),
    "several": (spaces.MultiDiscrete([2, 3]), [[0, 2], [1, 0]]),
    "numbers": (spaces.Box(np.float32([0, -4]), np.float32([4, 0])), [[1, -1], [3, -4]]),
}


class Quiz(gym.Env):
    """Pays 1 for an action near the right one. `masked` forbids each choice's second option."""

    def __init__(self, sight, move, masked=False):
        self.observation_space, self.show = SIGHTS[sight]
        self.action_space, self.answers = MOVES[move]
        mask = {"one": [1, 0, 1], "several": [1, 0, 1, 0, 1]}.get(move)
        self.info = {"action_mask": mask} if masked else {}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue = int(self.np_random.integers(2))
        return self.show(self.cue), self.info

    def step(self, action):
        assert self.action_space.contains(action)
        assert not (self.info and 1 in np.ravel(action - self.action_space.start))
        errors = np.abs(np.subtract(action, self.answers[self.cue]))
        return self.show(self.cue), float(np.mean(errors < 0.7)), True, False, self.info


class Pension(gym.Env):
    """Staying pays 1 a step for ever, and leaving pays 2 once."""

    observation_space, action_space = spaces.Box(0, 1, (1,)), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return [0], {}

    def step(self, leaves):
        return [0], 1 + leaves, bool(leaves), False, {}


gym.register("ppo/Quiz-v0", Quiz)
gym.register("ppo/Pension-v0", Pension, max_episode_steps=1)


class PpoBench(Bench):
    """One task, and the agent's own defaults."""

    def __init__(self, folder, episodes=8, **rules):
        super().__init__(folder, "control", tasks={"task": rules}, episodes=episodes)

    def method(self, group, name, changes):
        return ppo, ppo.Settings(kind="ppo", tasks=["task"], **changes)

    def returns(self, weights):
        scores = self.evaluate(weights)
        return scores["agent", "task", "return"], scores["agent/untrained", "task", "return"]


def quiz(folder, sight="dict", move="one", **options):
    return PpoBench(folder, id="ppo/Quiz-v0", options={"sight": sight, "move": move, **options})


def as_bytes(weights):
    return {name: array.tobytes() for name, array in weights.items()}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "goal", "steps"), [("Pendulum-v1", -250, 60_000), ("CartPole-v1", 400, 30_000)]
)
def test_it_swings_up_and_balances(tmp_path, task, goal, steps):
    bench = PpoBench(tmp_path, id=task)
    trained, untrained = bench.returns(bench.train("ppo", steps=steps, stop_at=goal))
    assert trained > goal - 100 > untrained
    assert bench.curves().step.max() < steps


@pytest.mark.parametrize(("sight", "move"), list(zip(SIGHTS, [*MOVES, *MOVES], strict=True)))
def test_it_learns_in_every_kind_of_space(tmp_path, sight, move):
    bench = quiz(tmp_path, sight, move)
    trained, untrained = bench.returns(bench.train("ppo", **BRIEF))
    assert trained == 1 > untrained


@pytest.mark.parametrize(("move", "best"), [("one", {1}), ("several", {0.5, 1})])
def test_it_never_takes_a_masked_action(tmp_path, move, best):
    bench = quiz(tmp_path, move=move, masked=True)
    bench.evaluate(bench.train("ppo", **BRIEF, entropy_bonus=0.01))
    assert set(bench.scores.query("method == 'agent' and metric == 'return'").value) == best


@pytest.mark.slow
def test_a_time_limit_is_not_the_end_of_the_task(tmp_path):
    bench = PpoBench(tmp_path, id="ppo/Pension-v0")
    bench.train("ppo", **BRIEF | {"steps": 3000, "learning_rate": 0.005}, entropy_bonus=0.3)
    assert bench.curves().value.iloc[-1] == 1  # it stays, which within the limit pays less


@pytest.mark.slow
@pytest.mark.parametrize("task", ["Pendulum-v1", "CartPole-v1"])
def test_it_resumes_to_the_same_bytes(tmp_path, monkeypatch, task):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(INTERVAL, "0")
    bench = PpoBench(tmp_path, episodes=2, id=task, max_steps=30)
    changes = BRIEF | {"steps": 384, "validations": 4}
    whole, curves = bench.train("ppo", **changes), bench.curves()
    rollouts = count()

    def fails_once(*arguments):
        if next(rollouts) == 2:
            raise KeyboardInterrupt
        return assess(*arguments)

    monkeypatch.setattr(ppo, "assess", fails_once)
    with pytest.raises(KeyboardInterrupt):
        bench.train("ppo", checkpoints=Checkpoints("run", "key"), **changes)
    resumed = bench.train("ppo", checkpoints=Checkpoints("run", "key"), **changes)
    assert next(rollouts) == 5  # only the broken one was repeated
    assert as_bytes(resumed) == as_bytes(whole)
    assert bench.curves().equals(curves)


def test_it_starts_from_its_own_weights_only(tmp_path):
    bench = quiz(tmp_path)
    first = bench.train("ppo", **BRIEF)
    ppo.check_start(bench.settings, first)
    assert as_bytes(bench.train("ppo", 1, first, **BRIEF | {"steps": 0})) == as_bytes(first)
    with pytest.raises(InputError, match=r"hidden is \[16\]"):
        ppo.check_start(ppo.Settings(kind="ppo"), first)
    with pytest.raises(InputError, match="not trained by PPO"):
        ppo.check_start(bench.settings, {"task/values": np.zeros((2, 2))})
    ppo.check_start(ppo.Settings(kind="ppo"), {"left to tables/values": np.zeros((2, 2))})


@given(st.integers(0, 1000), st.floats(0, 1), st.floats(0, 1))
def test_returns_are_the_lambda_returns(seed, discount, gae_lambda):
    """Sutton and Barto (2018), equation 12.18."""
    rng, lanes, horizon = np.random.default_rng(seed), 2, 6
    network = build_actor_critic(Pension, [4], seed, {})
    seen, following = rng.normal(size=(2, horizon * lanes, 1)).astype(np.float32)
    rewards, ends = rng.normal(size=len(seen)), rng.integers(5, size=len(seen))
    terminated, truncated = ends == 0, ends == 1
    goes_on = np.flatnonzero(ends[:-lanes] > 1)
    following[goes_on] = seen[goes_on + lanes]
    values = network.values(torch.from_numpy(following)).tolist()

    def expected(row):
        later = expected(row + lanes) if row in goes_on else values[row]
        future = (1 - gae_lambda) * values[row] + gae_lambda * later
        return rewards[row] + (0 if terminated[row] else discount * future)

    rows = zip(seen, rewards, following, terminated, truncated, strict=True)
    steps = [Step(None, a, None, 0, reward, b, None, *flags) for a, reward, b, *flags in rows]
    draws = torch.zeros(horizon, lanes, 1, dtype=torch.int64).unbind()
    returns = assess(network, steps, draws, discount, gae_lambda).returns
    assert returns.tolist() == pytest.approx(list(map(expected, range(len(seen)))), abs=1e-5)


@settings(max_examples=8)
@given(st.lists(st.integers(1, 4), min_size=1, max_size=3), st.integers(0, 1000))
def test_choices_follow_their_softmaxes(counts, seed):
    head, rng = Choices(spaces.MultiDiscrete(counts)), np.random.default_rng(seed)
    outputs = torch.tensor(rng.normal(size=sum(counts))).float().expand(2000, -1)
    truths = [Categorical(logits=logits) for logits in outputs.split(counts, 1)]
    draws = head.sample(outputs, rng)
    pairs = list(zip(truths, draws.T, strict=True))
    torch.testing.assert_close(
        head.log_chances(outputs, draws), sum(t.log_prob(d) for t, d in pairs)
    )
    torch.testing.assert_close(head.entropy(outputs), sum(t.entropy().mean() for t in truths))
    for truth, drawn in pairs:
        shares = drawn.bincount(minlength=truth.probs.shape[1]) / len(drawn)
        assert (shares - truth.probs[0]).abs().max() < 0.05


def test_numbers_follow_their_normal_distribution():
    head, outputs = Continuous(spaces.Box(-1, 1, (2,)), 0.3), torch.ones(2000, 2)
    draws = head.sample(outputs, np.random.default_rng(0)).detach()
    gaps = head.log_chances(outputs, draws) - Normal(outputs, 0.3).log_prob(draws).sum(1)
    assert (gaps - np.log(2 * np.pi)).abs().max() < 1e-4
    assert [draws.mean(), draws.std()] == pytest.approx([1, 0.3], abs=0.02)


def test_moments_are_those_of_all_batches_together():
    batches = torch.arange(60.0).square().view(3, 10, 2)
    moments, everything = Moments((2,), np.inf), batches.flatten(0, 1)
    for batch in batches:
        moments.add(batch)
    torch.testing.assert_close(moments.mean, everything.mean(0))
    torch.testing.assert_close(moments.spread, everything.std(0, correction=0))
