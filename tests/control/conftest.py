import gymnasium as gym
import pytest
from jobs import Bench


@pytest.fixture
def bench_of(tmp_path):
    """Makes a bench whose one task, `mine`, is the environment that a function makes."""

    def bench(make, episodes=2, **rules):
        gym.registry.pop("Mine-v0", None)
        gym.register("Mine-v0", lambda: make())
        tasks = {"mine": {"id": "Mine-v0", **rules}}
        return Bench(tmp_path, "control", tasks=tasks, episodes=episodes)

    yield bench
    gym.registry.pop("Mine-v0", None)
