"""Alpha-beta search to a fixed depth. At depth 0 it is random play."""

from pydantic import Field

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.games.negamax import searcher
from rlyard.families.games.players import Solver


class Settings(MethodSettings):
    depth: int = Field(ge=0, le=12)
    """The moves of both players that it looks ahead; 0 is random play."""
    most_seeds: int = Field(3, ge=1)
    """It runs with no more than this many of the seeds."""


def solver(settings: Settings, job: Scoring) -> Solver:
    return lambda game: searcher(game, settings.depth)
