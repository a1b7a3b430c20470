"""`rlyard play games`: a person plays a trained table in the terminal."""

import numpy as np

from rlyard.contract import Weights
from rlyard.families.games.boards.game import ILLEGAL, OVER, Game, results, signs
from rlyard.families.games.boards.making import make_game
from rlyard.families.games.players import move_on
from rlyard.families.games.table import Table
from rlyard.files.output import printable, show
from rlyard.learn.parts import rules_of

ENDINGS = {1: "You win.", 0: "A draw.", -1: "The agent wins."}


def play_against(part: Weights, second: bool, seed: int) -> None:
    game, rng, side = make_game(rules_of(part)), np.random.default_rng(seed), -1 if second else 1
    table, position = Table(game, part), np.array([game.start])
    print(f"You move {'second, as O' if second else 'first, as X'}. Type quit to stop.")
    while not position[0] & OVER:
        children = game.children(position)[0]
        if signs(position)[0] == side:
            print(game.draw(int(position[0])))
            if (move := _ask(game, children.tolist())) is None:
                return print("\nThe game is abandoned.")
        else:
            move = int(move_on(game, table.rate, position, rng)[0])
            print(f"The agent plays {game.moves[move]}.")
        position = children[[move]]
    print(game.draw(int(position[0])), ENDINGS[int(side * results(position)[0])], sep="\n")


def _ask(game: Game, children: list[int]) -> int | None:
    legal = [name for name, child in zip(game.moves, children, strict=True) if child != ILLEGAL]
    while True:
        try:
            typed = "".join(input(f"Your move ({' '.join(legal)}): ").lower().split())
        except (EOFError, KeyboardInterrupt):
            return None
        if typed in legal:
            return game.moves.index(typed)
        if typed in ("q", "quit"):
            return None
        show(f"{printable(typed) or 'That'} is not a legal move.")
