"""Schedules with an agent from a weights file, on the CPU: one graph cannot fill a GPU."""

from collections.abc import Callable
from pathlib import Path
from typing import cast

import numpy as np

from rlyard.contract import InputError
from rlyard.families.hls.agents import move, priority
from rlyard.families.hls.neural.learner import Learner
from rlyard.families.hls.neural.network import Network
from rlyard.families.hls.neural.settings import TrainerSettings
from rlyard.families.hls.problem.design import Goal
from rlyard.families.hls.problem.graph import Ints
from rlyard.learn.weights import load_agent


def load_learner(path: Path) -> tuple[Learner, Network]:
    models: dict[str, type[TrainerSettings]] = {
        "move": move.Settings,
        "priority": priority.Settings,
    }
    settings, weights = load_agent(path, "hls", models)
    learner = (
        priority.Priority(settings)
        if isinstance(settings, priority.Settings)
        else move.Move(cast(move.Settings, settings))
    )
    return learner, learner.restored(weights, str(path))


def learned_search(
    path: Path, kind: str, samples: bool, problem: Goal, rng: np.random.Generator
) -> Callable[[int, Ints | None], Ints]:
    agent, network = load_learner(path)
    if agent.settings.kind != kind:
        raise InputError(f"{path}: these weights are for {agent.settings.kind}, not {kind}")
    if samples and isinstance(agent, priority.Priority):
        sample = agent.sampler(network, problem, rng)
        return lambda passes, _: sample(passes)
    return lambda *_: agent.greedy(network, problem)
