"""The one episode loop. Learners, curves, recordings and progress all watch it as monitors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlyard.families.control.envs.making import Env

Policy = Callable[[NDArray[Any], Sequence[Env]], Any]  # observations and their envs -> actions


class Step(NamedTuple):
    observation: Any
    action: int
    reward: float
    following: Any
    terminated: bool
    truncated: bool


@dataclass
class Episode:
    """Its seed and actions are all that a checkpoint needs to bring its environment back."""

    CHECKPOINTED = ("number", "seed", "actions", "total")
    lane: int
    env: Env
    number: int = -1  # before the first, and after the last
    seed: int = 0
    actions: list[int] = field(default_factory=list)
    total: float = 0.0
    observation: Any = None

    def resumed(self) -> None:
        self.observation = self.env.reset(seed=self.seed)[0]
        for action in self.actions:
            self.observation = self.env.step(action)[0]


class Monitor:
    def episode_began(self, episode: Episode) -> None: ...
    def stepped(self, episode: Episode, step: Step) -> None: ...
    def episode_ended(self, episode: Episode) -> None: ...
    def run_ended(self) -> None: ...


class Loop:
    """Runs an episode in each environment at once, so that a policy sees them as a batch."""

    CHECKPOINTED = ("lanes", "begun", "steps", "seeds")

    def __init__(
        self,
        envs: Sequence[Env],
        seeds: list[int] | np.random.Generator,
        monitors: Sequence[Monitor],
    ) -> None:
        """There is an episode for each of the `seeds`, and no end of them with a generator."""
        self.lanes = [Episode(lane, env) for lane, env in enumerate(envs)]
        self.seeds, self.monitors, self.begun, self.steps = seeds, monitors, 0, 0

    def run(self, policy: Policy) -> None:
        while self.advance(policy):
            pass
        self.end()

    def advance(self, policy: Policy) -> bool:
        """One step in every lane. False once no episode is left."""
        live = [episode for episode in self.lanes if episode.number >= 0 or self._begin(episode)]
        if not live:
            return False
        actions = policy(np.array([e.observation for e in live]), [e.env for e in live])
        for episode, action in zip(live, np.asarray(actions).tolist(), strict=True):
            self._step(episode, action)
        self.steps += len(live)
        return True

    def end(self) -> None:
        for monitor in self.monitors:
            monitor.run_ended()

    def _begin(self, episode: Episode) -> bool:
        if not isinstance(self.seeds, list):
            episode.seed = int(self.seeds.integers(2**31))
        elif self.begun < len(self.seeds):
            episode.seed = self.seeds[self.begun]
        else:
            return False
        episode.number, episode.actions, episode.total = self.begun, [], 0.0
        episode.resumed()
        self.begun += 1
        for monitor in self.monitors:
            monitor.episode_began(episode)
        return True

    def _step(self, episode: Episode, action: int) -> None:
        following, reward, terminated, truncated, _ = episode.env.step(action)
        step = Step(episode.observation, action, float(reward), following, terminated, truncated)
        episode.observation = following
        episode.actions.append(action)
        episode.total += step.reward
        for monitor in self.monitors:
            monitor.stepped(episode, step)
        if terminated or truncated:
            for monitor in self.monitors:
                monitor.episode_ended(episode)
            episode.number = -1
