"""Perfect play, in the games that are solved. Its cost includes the solving."""

from rlyard.contract import Declined, MethodSettings, Scoring
from rlyard.families.games.boards.game import Game
from rlyard.families.games.players import Player, Solver
from rlyard.families.games.solution import Solution

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Solver:
    def solve(game: Game) -> Player:
        if not game.rules["solve"]:
            raise Declined
        return Solution(game).rate

    return solve
