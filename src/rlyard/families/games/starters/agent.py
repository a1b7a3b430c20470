"""Monte Carlo self-play: a position is worth the results of the games that passed through it."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rlyard import games
from rlyard.contract import AgentSettings, Scoring, Training, Weights

Floats = NDArray[np.float64]
SLOTS = 100_003  # in a game's table; in a larger game, positions share them


class Settings(AgentSettings):
    steps: int = Field(100, ge=0)
    """Batches of self-play."""
    batch_size: int = Field(100, ge=1)
    """Games in a batch, for each board game."""
    epsilon: float = Field(0.3, ge=0, le=1)
    """The chance of a random move."""
    learning_rate: float = Field(0.2, gt=0, le=1)
    """How far a value moves towards a result."""


def train(settings: Settings, job: Training) -> Weights:
    rng, boards = np.random.default_rng(job.seed), games.training_games(job)
    tables = job.initial_weights or {game.name: np.zeros(SLOTS) for game in boards}
    job.record(0, **games.validate(players(tables), job))
    for step in job.resumable(settings.steps, [tables, rng]):
        for game in boards:
            practise(settings, game, tables[game.name], rng)
        if (step + 1) % 20 == 0 or step + 1 == settings.steps:
            job.record((step + 1) * settings.batch_size, **games.validate(players(tables), job))
    return tables


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> games.Solver:
    if weights is None:
        return lambda game: player(game, np.zeros(SLOTS))
    return players(weights)


def players(tables: Weights) -> games.Solver:
    def choose(game: games.Game) -> games.Player:
        if game.name not in tables:
            raise games.Declined
        return player(game, tables[game.name])

    return choose


def player(game: games.Game, values: Floats) -> games.Player:
    """The values are the first player's, so the second seeks their opposite."""
    return lambda positions: (
        games.signs(positions)[:, None] * values[game.children(positions) % SLOTS]
    )


def practise(
    settings: Settings, game: games.Game, values: Floats, rng: np.random.Generator
) -> None:
    positions, history = np.full(settings.batch_size, game.start), []
    while (live := np.flatnonzero(~games.is_over(positions))).size:
        children, ratings = game.children(positions[live]), player(game, values)(positions[live])
        ratings[rng.random(len(live)) < settings.epsilon] = 0
        ratings += 1e-6 * rng.random(ratings.shape)  # which draws among equal moves
        ratings[children == games.ILLEGAL] = -np.inf
        positions[live] = children[np.arange(len(live)), ratings.argmax(1)]
        history.append((live, positions[live] % SLOTS))
    for live, slots in history:
        values[slots] += settings.learning_rate * (games.results(positions[live]) - values[slots])
