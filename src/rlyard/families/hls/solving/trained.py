"""Schedules with an agent from a weights file, on the CPU: one graph cannot fill a GPU."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from rlyard.contract import InputError
from rlyard.families.hls.agents import move, priority
from rlyard.families.hls.neural.agent import Agent
from rlyard.families.hls.neural.network import Network
from rlyard.families.hls.problem.design import Problem
from rlyard.families.hls.problem.graph import Ints
from rlyard.learn.weights import load_weights


def load_agent(path: Path) -> tuple[Agent, Network]:
    weights, description = load_weights(path, "hls")
    try:
        stored = description["settings"] | {"init_from": None}
        agent = {"move": move, "priority": priority}[stored["kind"]].Settings.model_validate(stored)
    except (KeyError, TypeError, ValidationError) as error:
        raise InputError(f"{path}: describes no agent that this rlyard can build") from error
    return agent, agent.restored(weights, str(path))


def learned_search(
    path: Path, kind: str, samples: bool, problem: Problem, rng: np.random.Generator
) -> Callable[[int, Ints | None], Ints]:
    agent, network = load_agent(path)
    if agent.kind != kind:
        raise InputError(f"{path}: these weights are for {agent.kind}, not {kind}")
    if samples and isinstance(agent, priority.Settings):
        sample = agent.sampler(network, problem, rng)
        return lambda passes, _: sample(passes)
    return lambda *_: agent.greedy(network, problem)
