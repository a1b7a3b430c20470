import shutil

import gymnasium as gym
import pytest
from jobs import Bench

from rlyard.families.control import generate


@pytest.fixture
def one_split(monkeypatch):
    """The test split is a copy of the train split: checking an environment twice takes time."""
    in_full = generate.generate

    def once(settings, job):
        if job.name == "train":
            in_full(settings, job)
        else:
            shutil.copytree(job.out.with_name("train"), job.out, dirs_exist_ok=True)

    monkeypatch.setattr(generate, "generate", once)


@pytest.fixture
def bench_of(tmp_path, one_split):
    """Makes a bench whose one task, `mine`, is the environment that a function makes."""

    def bench(make, episodes=2, **rules):
        gym.registry.pop("Mine-v0", None)
        gym.register("Mine-v0", lambda: make())
        tasks = {"mine": {"id": "Mine-v0", **rules}}
        return Bench(tmp_path, "control", tasks=tasks, episodes=episodes)

    yield bench
    gym.registry.pop("Mine-v0", None)
