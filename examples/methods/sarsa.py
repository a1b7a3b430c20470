"""SARSA (Rummery and Niranjan, 1994), as an agent of your own for the control family.

Copy this file to agents/control/ in a study, and add under control.agents in params.yaml:

    sarsa:
      kind: sarsa
      episodes: 2000
"""

from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from rlyard.contract import AgentSettings, Scoring, Training, Weights
from rlyard.control import Policy, Solver, Task, training_tasks, validation_return


class Settings(AgentSettings):
    episodes: int = 2000
    """Training episodes on each task whose states can be counted."""
    epsilon: float = 0.2
    """The chance of a random action."""
    learning_rate: float = 0.1
    """How far a value moves towards its target."""


def train(settings: Settings, job: Training) -> Weights:
    tasks = filter(is_tabular, training_tasks(job))
    return {f"{task.name}/values": learn(settings, task, job) for task in tasks}


def learn(settings: Settings, task: Task, job: Training) -> Any:
    env, rng = task.make_env(), np.random.default_rng(job.seed)
    values = np.array((job.initial_weights or {}).get(f"{task.name}/values", hopeful_table(task)))

    def choose(state: int, info: dict[str, Any]) -> int:
        liking = rng.random(values.shape[1]) if rng.random() < settings.epsilon else values[state]
        return int(np.where(info.get("action_mask", True), liking, -np.inf).argmax())

    for episode in job.resumable(settings.episodes, [values, rng], task.name):
        state, info = env.reset(seed=int(rng.integers(2**31)))
        action, ended, cut = choose(state, info), False, False
        while not (ended or cut):
            following, reward, ended, cut, info = env.step(action)
            next_action = choose(following, info)
            target = float(reward) + 0.99 * values[following, next_action] * (not ended)
            values[state, action] += settings.learning_rate * (target - values[state, action])
            state, action = following, next_action
        if episode % 100 == 0:
            mean_return = validation_return(job, task, greedy(values))
            job.record(episode, **{f"{task.name}/return": mean_return})
    return values


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> Solver:
    def policy_for(task: Task) -> Policy | None:
        if weights is None:
            return greedy(hopeful_table(task)) if is_tabular(task) else None
        values = weights.get(f"{task.name}/values")
        return None if values is None else greedy(values)

    return policy_for


def is_tabular(task: Task) -> bool:
    return isinstance(task.observation_space, Discrete) and isinstance(task.action_space, Discrete)


def hopeful_table(task: Task) -> Any:
    """High values make it try what it has not tried."""
    return np.ones((task.observation_space.n, task.action_space.n))


def greedy(values: Any) -> Policy:
    def policy(states: Any, masks: Any) -> Any:
        return np.where(True if masks is None else masks, values[states], -np.inf).argmax(1)

    return policy
