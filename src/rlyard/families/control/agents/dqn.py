"""DQN (Mnih et al., 2015) on vectors or pixels."""

import numpy as np
from pydantic import Field

from rlyard.contract import Training, Weights
from rlyard.families.control.episodes import Episode, Monitor, Step
from rlyard.families.control.neural.practice import NeuralSettings, Practice
from rlyard.families.control.tasks import Task, learn_each
from rlyard.learn.dqn import Dqn, DqnSettings
from rlyard.learn.replay import Replay


class Settings(NeuralSettings, DqnSettings):
    reward_scale: float = Field(1.0, gt=0)
    reward_clip: float | None = Field(None, gt=0)


class Remember(Monitor):
    def __init__(self, replay: Replay, settings: Settings) -> None:
        self.replay, self.scale = replay, settings.reward_scale
        self.clip = settings.reward_clip or np.inf

    def episode_began(self, episode: Episode) -> None:
        self.replay.begin(episode.lane, episode.observation)

    def stepped(self, episode: Episode, step: Step) -> None:
        reward = min(max(self.scale * step.reward, -self.clip), self.clip)
        self.replay.add(episode.lane, step.action, reward, step.following, step.terminated)


def train(settings: Settings, job: Training) -> Weights:
    return learn_each(settings, job, learn, tabular=False)


def learn(settings: Settings, task: Task, start: Weights, job: Training) -> Weights:
    practice = Practice(settings, task, start, job)
    loop = practice.loop
    example = np.asarray(loop.lanes[0].env.reset(seed=0)[0])
    capacity = min(settings.replay, 2 * settings.steps)
    replay = Replay(capacity, settings.lanes, example, task.rules.frames)
    dqn = Dqn(practice.network, replay, settings, practice.rng)
    for _ in practice.rounds(Remember(replay, settings), dqn):
        loop.advance(lambda observations, _: dqn.explore(observations, loop.steps))
        dqn.catch_up(loop.steps)
    return practice.best
