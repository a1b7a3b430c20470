"""Afterstate values, learned by playing both sides (Sutton and Barto, 2018, section 6.8)."""

import numpy as np
from pydantic import Field

from rlyard.contract import InputError, Training, Weights
from rlyard.families.games.players import indifferent, match, optimal_shares
from rlyard.families.games.table import Table
from rlyard.families.games.tasks import Task, load_tasks
from rlyard.learn.parts import PartedSettings, join_part, rules_of, split_parts
from rlyard.learn.schedule import validation_steps

VALIDATION_MATCHES = 100


class Settings(PartedSettings):
    games: int = Field(ge=0)
    """Games of self-play, for each board game."""
    epsilon: float = Field(0.5, ge=0, le=1)
    """The chance of a random move."""
    learning_rate: float = Field(0.5, gt=0, le=1)
    """How far a value moves towards its target."""
    discount: float = Field(0.9, gt=0, le=1)
    """What a result is worth for each move that it comes later, so quick wins count more."""
    window: int | None = Field(None, ge=0)
    """In Connect Four, a value covers this many columns to either side of the move; null is all."""
    validations: int = Field(20, ge=1)
    """Points on the learning curve."""


def train(settings: Settings, job: Training) -> Weights:
    tasks, starts = load_tasks(job.data["generated"]), split_parts(job.initial_weights)
    weights: Weights = {}
    for name in settings.chosen(dict.fromkeys(tasks, True)):
        table = learn(settings.for_task(name), tasks[name], starts.get(name), job)
        weights |= join_part(name, table.weights, tasks[name].rules)
    return weights


def learn(settings: Settings, task: Task, start: Weights | None, job: Training) -> Table:
    if start and rules_of(start) != task.rules:
        raise InputError(f"init_from: its table for {task.name} is of a game with other rules")
    table = Table(task.game, start) if start else Table.empty(task.game, settings.window)
    rng = np.random.default_rng(job.seed)
    rule = (settings.epsilon, settings.learning_rate, settings.discount)
    marks = validation_steps(settings.games, settings.validations)
    for k in job.resumable(len(marks), [table, rng], task.name):
        table.practise(marks[k] - marks[max(0, k - 1)], rule, rng)
        job.record(marks[k], **_validate(task, table), **{f"{task.name}/table_size": len(table)})
    return table


def _validate(task: Task, table: Table) -> dict[str, float]:
    if task.positions:
        shares = optimal_shares(task.game, table.rate, *task.positions)
        return {f"{task.name}/optimal_moves": shares.mean()}
    results = match(task.game, table.rate, indifferent, VALIDATION_MATCHES, seed=2**32)
    return {f"{task.name}/against_random": results.mean()}
