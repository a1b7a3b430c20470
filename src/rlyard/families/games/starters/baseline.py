"""Wins at once if it can, and otherwise avoids the moves that let the opponent do so."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rlyard import games
from rlyard.contract import MethodSettings, Scoring


class Settings(MethodSettings):
    caution: float = Field(1.0, ge=0)
    """The penalty for each winning reply that a move allows."""


def solver(settings: Settings, job: Scoring) -> games.Solver:
    def player(game: games.Game) -> games.Player:
        def rate(positions: NDArray[np.int64]) -> NDArray[np.float64]:
            children, signs = game.children(positions), games.signs(positions)[:, None]
            replies = game.children(children.ravel()).reshape(*children.shape, -1)
            threats = (games.results(replies) == -signs[..., None]).sum(2)
            return signs * games.results(children) - settings.caution * threats

        return rate

    return player
