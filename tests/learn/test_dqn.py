import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from rlyard.learn.dqn import Dqn, DqnSettings, outputs
from rlyard.learn.networks import perceptron, seeded
from rlyard.learn.replay import Replay


@given(
    st.lists(st.tuples(st.integers(1, 9), st.booleans()), min_size=1, max_size=8),
    st.integers(1, 4),
    st.integers(1, 5),
    st.integers(10, 60),
)
def test_samples_agree_with_the_whole_episodes(episodes, history, steps, capacity):
    def seen(episode, age):
        stack = np.array([[episode, max(0, age - back)] for back in range(history)[::-1]], np.uint8)
        return stack if history > 1 else stack[0]

    replay = Replay(capacity, 1, seen(0, 0), history)
    for episode, (length, terminates) in enumerate(episodes):
        replay.begin(0, seen(episode, 0))
        for age in range(1, length + 1):
            replay.add(0, age, 10 * episode + age, seen(episode, age), terminates and age == length)
    assert replay.frames.dtype == np.uint8 and replay.frames.shape[2:] == (2,)

    batch = replay.sample(30, steps, 0.5, np.random.default_rng(0))
    for observation, action, total, following, discount in zip(*batch[:5], strict=True):
        episode, age = observation.reshape(-1, 2)[-1].tolist()
        length, terminates = episodes[episode]
        span = min(steps, length - age)
        assert (observation == seen(episode, age)).all() and action == age + 1
        assert (following == seen(episode, age + span)).all()
        assert total == pytest.approx(
            sum(0.5**k * (10 * episode + age + 1 + k) for k in range(span))
        )
        assert discount == (0 if terminates and age + span == length else 0.5**span)


def one_state(terminates, **changes):
    """One state and one action that pays 1. Its episodes last one step."""
    state = np.ones(1, np.float32)
    replay = Replay(100, 1, state)
    replay.begin(0, state)
    replay.add(0, 0, 1, state, terminates)
    usual = {"steps": 300, "warm_up": 0, "update_every": 1, "batch_size": 2, "target_every": 10}
    settings = DqnSettings(**usual | changes, discount=0.5, learning_rate=0.05)
    with seeded(0):
        return Dqn(perceptron([1, 1]), replay, settings, np.random.default_rng(0)), state[None]


@pytest.mark.parametrize(
    ("terminates", "changes", "value"),
    [(True, {}, 1), (False, {}, 2), (False, {"target_every": 1, "target_rate": 0.1}, 2)],
)
def test_a_truncated_episode_is_valued_on_and_a_terminated_one_is_not(terminates, changes, value):
    dqn, state = one_state(terminates, **changes)
    dqn.catch_up(300)
    assert outputs(dqn.network, state).item() == pytest.approx(value, abs=0.02)


def test_the_target_waits_for_its_turn_and_nothing_is_learned_in_the_warm_up():
    dqn, state = one_state(False, warm_up=5)
    first = outputs(dqn.network, state)
    dqn.catch_up(5)
    assert outputs(dqn.network, state) == first
    dqn.catch_up(14)
    assert outputs(dqn.target, state) == first != outputs(dqn.network, state)
    dqn.catch_up(15)
    assert outputs(dqn.target, state) == outputs(dqn.network, state)


def test_exploration_anneals_and_never_takes_an_illegal_action():
    dqn, _ = one_state(False, anneal_steps=100, final_epsilon=0)
    dqn.network = torch.nn.Linear(1, 3)
    dqn.network.weight.data[:], dqn.network.bias.data = 0, torch.tensor([0, -torch.inf, 1])
    states = np.zeros((4000, 1), np.float32)
    for steps, share in [(0, 0.5), (50, 0.25), (100, 0)]:
        actions = dqn.explore(states, steps)
        assert 1 not in actions and (actions == 0).mean() == pytest.approx(share, abs=0.03)
