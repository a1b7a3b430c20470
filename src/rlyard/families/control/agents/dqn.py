"""DQN (Mnih et al., 2015) on vectors or pixels."""

import numpy as np
from pydantic import Field

from rlyard.contract import Training, Weights
from rlyard.families.control.abilities import DISCRETE_ACTIONS
from rlyard.families.control.neural.trainer import (
    NeuralSettings,
    Trainer,
    check_network_start,
    network_solver,
)
from rlyard.families.control.tasks import Task, learn_each
from rlyard.learn.dqn import Dqn, DqnSettings
from rlyard.learn.replay import Replay


class Settings(NeuralSettings, DqnSettings):
    reward_scale: float = Field(1.0, gt=0)
    """Multiplies the rewards that are learned from."""
    reward_clip: float | None = Field(None, gt=0)
    """The largest size of a reward after scaling, or null."""


def train(settings: Settings, job: Training) -> Weights:
    return learn_each(settings, job, learn, DISCRETE_ACTIONS)


def learn(settings: Settings, task: Task, start: Weights, job: Training) -> Weights:
    trainer = Trainer(settings, task, start, job)
    envs, clip = trainer.envs, settings.reward_clip or np.inf
    example = np.zeros(task.observation_space.shape, task.observation_space.dtype)
    capacity = min(settings.replay, 2 * settings.steps)
    replay = Replay(capacity, settings.lanes, example, task.rules.frames)
    dqn = Dqn(trainer.network, replay, settings, trainer.rng)

    for steps_taken in trainer.rounds(dqn):
        for episode in envs.begin():
            replay.begin(episode.index, episode.observation)
        # Act, and step.
        observations, masks = envs.observe()
        steps = envs.step(dqn.explore(observations, steps_taken, masks))
        # Store.
        for env, step in enumerate(steps):
            reward = min(max(settings.reward_scale * step.reward, -clip), clip)
            replay.add(
                env, step.action, reward, step.following, step.terminated, step.following_mask
            )
        # Log how good the network that acted is, then update it.
        trainer.log()
        dqn.catch_up(envs.steps)
    return trainer.best


solver = network_solver
check_data = DISCRETE_ACTIONS.check_data
check_start = check_network_start
