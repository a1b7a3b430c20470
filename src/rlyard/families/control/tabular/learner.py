"""One task's tables, and the experience that fills them."""

import numpy as np
from pydantic import Field

from rlyard.contract import InputError, Weights
from rlyard.families.control.envs.making import make_env
from rlyard.families.control.episodes import Episode, Loop, Monitor, Step
from rlyard.families.control.policies import table_policy
from rlyard.families.control.scoring import Trial
from rlyard.families.control.tabular import kernel
from rlyard.families.control.tabular.kernel import Rule, Tables
from rlyard.families.control.tabular.model import Floats, Model, backward_induction, sampled_return
from rlyard.families.control.tasks import Task
from rlyard.learn.parts import PartedSettings

MODEL_ENTRIES = 4_000_000  # room for a learned model whose branching is not known
SAMPLES_AN_EPISODE = 20  # a model is so cheap that validation draws this many times the episodes
_STORED = ("values", "policy", "visits", "rewards", "successors", "transitions")


class TabularSettings(PartedSettings):
    steps: int = Field(ge=0)
    discount: float = Field(0.99, ge=0, lt=1)
    epsilon: float = Field(1.0, gt=0, le=1)
    final_epsilon: float = Field(0.1, gt=0, le=1)
    validations: int = Field(20, ge=1)
    slow_steps: int = Field(200_000, ge=0)

    def budget(self, task: Task) -> int:
        """A task with no model is stepped in Python, a thousand times more slowly."""
        return self.steps if task.model else min(self.steps, self.slow_steps)


def fade(first: float, last: float, done: float) -> float:
    return float(first * (last / first) ** done)


class Learner(Monitor):
    CHECKPOINTED = ("tables", "rng", "loop")

    def __init__(self, task: Task, seed: int, start: Weights) -> None:
        if not task.states:
            raise InputError(f"params.yaml: {task.name} has too many states for a table")
        self.task, self.rng, self.tables = task, np.random.default_rng(seed), _tables(task, start)
        self.rule = Rule(1.0, 0.0, 0.0, 1)
        self.loop = None if task.model else Loop([make_env(task.rules)], self.rng, [self])
        self._trial = None if task.model else Trial(task)
        self._best_return = _best_path_return(task)

    def explore(self, rule: Rule, steps: int) -> None:
        self.rule, tables, draws = rule, self.tables, self.rng.random((steps, 3))
        if self.loop is None:
            kernel.walk(tables, rule, self.task.model, draws, self._best_return)
        else:
            chances = iter(draws[:, 0])
            for _ in range(steps):
                self.loop.advance(lambda s, _: [kernel.act(tables, s[0], rule[0], next(chances))])
        if tables.clock[kernel.OVERFLOWED]:
            ways = tables.successors.shape[2]
            raise InputError(f"{self.task.name}: an action has over {ways} outcomes; use dqn on it")

    def stepped(self, episode: Episode, step: Step) -> None:
        following = self.task.states if step.terminated else int(step.following)
        move = int(step.observation), step.action, step.reward, following, bool(step.truncated)
        kernel.learn(self.tables, self.rule, *move)

    def learned_model(self) -> Model:
        """An action that was never tried ends the episode with no reward."""
        tables = self.tables
        ways = max(1, int((tables.successors != kernel.UNUSED).any((0, 1)).sum()))
        chances = tables.transitions[..., :ways] / tables.visits.clip(1)[..., None]
        chances[..., 0] += tables.visits == 0
        successors = tables.successors[..., :ways] % (self.task.states + 1)
        return Model(chances, successors, tables.rewards[..., None], np.zeros(self.task.states))

    def validate(self, values: Floats) -> float:
        task = self.task
        if self._trial:
            return self._trial.mean_return(table_policy(values))
        assert task.model
        episodes = SAMPLES_AN_EPISODE * len(task.seeds)
        return sampled_return(task.model, values.argmax(1), task.limit, episodes)

    def weights(self, epsilon: float) -> Weights:
        for state in range(self.task.states):
            kernel.act(self.tables, state, epsilon, 0.0)
        weights = {name: getattr(self.tables, name) for name in _STORED}
        ways = self.learned_model().chances.shape[2]
        weights |= {name: weights[name][..., :ways] for name in ("successors", "transitions")}
        if not np.isnan(self._best_return):
            found_at, episodes = self.tables.clock[[kernel.FOUND_AT, kernel.EPISODES]]
            weights["episodes_to_best_path"] = np.array(found_at or episodes)
        return weights


def _tables(task: Task, start: Weights) -> Tables:
    pairs = (task.states, task.actions)
    room = min(task.states + 1, max(4, MODEL_ENTRIES // (task.states * task.actions)))
    ways = (*pairs, task.model.chances.shape[2] if task.model else room)
    tables = Tables(
        values=np.zeros(pairs),
        policy=np.zeros(pairs),
        visits=np.zeros(pairs, np.int64),
        rewards=np.zeros(pairs),
        successors=np.full(ways, kernel.UNUSED),
        transitions=np.zeros(ways, np.int64),
        trail=np.zeros((task.limit, 2), np.int64),
        trail_rewards=np.zeros(task.limit),
        clock=np.zeros(5, np.int64),
    )
    if start and (np.shape(start.get("values", 0)) != pairs or start["transitions"].shape > ways):
        raise InputError(f"init_from: its part for {task.name} is not a table of this task")
    for name in _STORED if start else ():
        getattr(tables, name)[..., : start[name].shape[-1]] = start[name]
    return tables


def _best_path_return(task: Task) -> float:
    """NaN unless the task has one start and no chance in it, so that a policy is one path."""
    if not task.model or task.model.chances.shape[2] > 1 or task.model.starts.max() < 1:
        return np.nan
    return float(backward_induction(task.model, task.limit)[0].max(1) @ task.model.starts)
