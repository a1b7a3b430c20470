"""Monitors of the episode loop: scores, progress, learning curves and recordings."""

import math
from collections.abc import Callable
from typing import Any

from rlyard.contract import Job, Training
from rlyard.families.control.episodes import Episode, Monitor, Step


class Scores(Monitor):
    def __init__(self) -> None:
        self.by_episode: dict[int, dict[str, float]] = {}

    def episode_ended(self, episode: Episode) -> None:
        self.by_episode[episode.number] = {"return": episode.total, "steps": len(episode.actions)}


class Progress(Monitor):
    def __init__(self, job: Job, episodes: int, label: str) -> None:
        self._ticks = job.progress(range(episodes), label)
        next(self._ticks)

    def episode_ended(self, episode: Episode) -> None:
        next(self._ticks, None)


class Curve(Monitor):
    """Records a validation return at even intervals of training steps."""

    CHECKPOINTED = ("steps", "recorded")

    def __init__(
        self, job: Training, task: str, steps: int, points: int, validate: Callable[[], float]
    ) -> None:
        self._job, self._name, self._validate = job, f"{task}/return", validate
        self._every, self.steps, self.recorded = max(1, math.ceil(steps / points)), 0, -1

    def episode_began(self, episode: Episode) -> None:
        self.passed(0)

    def stepped(self, episode: Episode, step: Step) -> None:
        self.passed(1)

    def passed(self, steps: int) -> None:
        self.steps += steps
        if self.steps // self._every > self.recorded // self._every:
            self._record()

    def run_ended(self) -> None:
        if self.steps > self.recorded:
            self._record()

    def _record(self) -> None:
        self.recorded = self.steps
        self._job.record(self.steps, **{self._name: self._validate()})


class Recording(Monitor):
    """Hands on what the environment renders, before the first step and after each."""

    def __init__(self, take: Callable[[Any, Episode], None]) -> None:
        self._take = take

    def episode_began(self, episode: Episode) -> None:
        self._take(episode.env.render() if episode.env.render_mode else None, episode)

    def stepped(self, episode: Episode, step: Step) -> None:
        self.episode_began(episode)
