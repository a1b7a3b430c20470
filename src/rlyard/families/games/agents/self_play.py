"""Afterstate values, learned by playing both sides (Sutton and Barto, 2018, section 6.8)."""

import numpy as np
from pydantic import Field

from rlyard.contract import Declined, InputError, Scoring, Training, Weights
from rlyard.families.games.boards.game import Game
from rlyard.families.games.players import Player, Solver
from rlyard.families.games.scoring import curve_points
from rlyard.families.games.table import Table
from rlyard.families.games.tasks import Task, load_tasks
from rlyard.learn.parts import PartedSettings, join_part, rules_of, split_parts
from rlyard.learn.schedule import validation_steps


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
        weights |= join_part(name, table.weights, tasks[name].game.rules)
    return weights


def learn(settings: Settings, task: Task, start: Weights | None, job: Training) -> Table:
    name = task.game.name
    if start and rules_of(start) != task.game.rules:
        raise InputError(f"init_from: its table for {name} is of a game with other rules")
    table = Table(task.game, start) if start else Table.empty(task.game, settings.window)
    rng = np.random.default_rng(job.seed)
    rule = (settings.epsilon, settings.learning_rate, settings.discount)
    marks = validation_steps(settings.games, settings.validations)
    for k in job.resumable(len(marks), [table, rng], name):
        table.practise(marks[k] - marks[max(0, k - 1)], rule, rng)
        points = curve_points(lambda _: table.rate, {name: task}, job.name)
        job.record(marks[k], **points, **{f"{name}/table_size": len(table)})
    return table


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> Solver:
    parts = split_parts(weights)

    def player(game: Game) -> Player:
        if weights is None:
            return Table.empty(game, None).rate
        if game.name not in parts:
            raise Declined
        if rules_of(parts[game.name]) | {"solve": game.rules["solve"]} != game.rules:
            cause = "has other rules in data.test than in training"
            raise InputError(f"params.yaml: {game.name} {cause}")
        return Table(game, parts[game.name]).rate

    return player
