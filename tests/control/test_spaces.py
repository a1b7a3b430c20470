"""Any space either trains, or is refused by name before any work."""

import re

import gymnasium as gym
import numpy as np
import pytest
from control.worlds import Scripted
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st
from jobs import Bench

from rlyard.contract import InputError
from rlyard.families.control import FAMILY
from rlyard.families.control.problem.envs.actions import plain_actions, random_actions

pytestmark = pytest.mark.filterwarnings("ignore:.*out of date")
SHIPPED = [
    name
    for name, spec in gym.registry.items()
    if re.match(r"gymnasium\.envs\.", str(spec.entry_point))
]
TINY = {"tasks": ["mine"], "overrides": {}, "steps": 40, "validations": 1, "lanes": 2}
TINY |= {"warm_up": 8, "batch_size": 4, "episodes": 2, "horizon": 10, "hidden": [4], "epochs": 1}
TINY |= {"discount": 0.5}
KINDS = [kind for kind in ("q_learning", "dqn", "ppo") if kind in FAMILY.agents]  # of each ability
CHOICE, FLOATS = spaces.Discrete(3, start=-1), spaces.Box(-2, 2, (2,))


def takers(bench, env):
    """The agents that train on the task. Each of the others has to name the space at fault."""
    found = []
    for name in KINDS:
        fields = bench.params.method("agents", name)[0].Settings.model_fields
        changes = {key: value for key, value in TINY.items() if key in fields}
        module, settings = bench.method("agents", name, changes)
        try:
            module.check_data(settings, bench.params.data("train"))
        except InputError as refusal:
            named = (
                str(space) in str(refusal) for space in (env.observation_space, env.action_space)
            )
            assert any(named) and "mine" in str(refusal)
            continue
        scores = bench.evaluate(bench.train(name, **changes))
        assert np.isfinite(scores["agent", "mine", "return"])
        found.append(name)
    assert np.isfinite(bench.baseline("random")["mine", "return"])
    if isinstance(env.action_space, spaces.Discrete):
        assert "dqn" in found
    assert ("ppo" in found) == ("ppo" in FAMILY.agents)
    return found


@pytest.mark.slow
@pytest.mark.parametrize("name", SHIPPED)
def test_each_of_gymnasiums_own_trains_or_is_refused(tmp_path, one_split, name):
    tasks = {"mine": {"id": name, "max_steps": 5}}
    try:
        env = gym.make(name)
    except (gym.error.DependencyNotInstalled, ImportError) as lack:
        with pytest.raises(InputError, match=f"tasks.mine: {re.escape(str(lack)[:20])}"):
            Bench(tmp_path, "control", tasks=tasks)
        return
    found = takers(Bench(tmp_path, "control", tasks=tasks, episodes=1), env)
    assert ("q_learning" in found) == ("toy_text" in env.spec.entry_point)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seen", "moves"),
    [
        (spaces.Dict(a=CHOICE, b=spaces.Tuple([FLOATS, spaces.MultiBinary(2)])), CHOICE),
        (spaces.Tuple([CHOICE, CHOICE]), CHOICE),
        (spaces.MultiDiscrete([[2, 3], [4, 5]]), CHOICE),
        (spaces.Box(0, 9, (2, 3), np.int64), spaces.MultiDiscrete([2, 3])),
        (spaces.Box(0, 1, ()), spaces.Dict(a=CHOICE, b=spaces.MultiBinary(2))),
        (CHOICE, spaces.Tuple([FLOATS, spaces.Box(-np.inf, np.inf, (2, 2), np.float64)])),
    ],
    ids=str,
)
def test_own_spaces_train_or_are_refused(bench_of, seen, moves):
    found = takers(bench_of(lambda: Scripted(seen, moves), episodes=1), Scripted(seen, moves))
    assert ("q_learning" in found) == isinstance(seen, spaces.Tuple)


@pytest.mark.parametrize(
    ("seen", "moves"),
    [
        (spaces.Sequence(CHOICE), None),
        (spaces.Graph(FLOATS, None), None),
        (spaces.Discrete(10**9), None),
        (None, spaces.Tuple([CHOICE, FLOATS])),
        (None, spaces.Box(0, 5, (2,), np.int64)),
        (None, spaces.Text(4)),
    ],
    ids=str,
)
def test_a_space_that_no_agent_could_take_is_named(bench_of, seen, moves):
    with pytest.raises(InputError, match=f"tasks.mine: .*{re.escape(str(seen or moves))}"):
        bench_of(lambda: Scripted(seen, moves))


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.integers(0, 99))
def test_random_choices_are_legal_and_reach_the_environment_in_its_own_form(counts, seed):
    rng = np.random.default_rng(seed)
    env = plain_actions(Scripted(moves=spaces.Tuple(spaces.Discrete(n, start=5) for n in counts)))
    only = [rng.integers(count) for count in counts]
    mask = np.concatenate([np.arange(n) == legal for n, legal in zip(counts, only, strict=True)])
    [action] = random_actions(env.action_space, 1, mask[None], rng)
    assert env.action(action) == tuple(5 + legal for legal in only)
