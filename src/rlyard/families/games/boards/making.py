"""Builds a game from its rules."""

from typing import Any

from pydantic import TypeAdapter

from rlyard.families.games.boards.game import Game
from rlyard.families.games.settings import Rules


def make_game(rules: Any) -> Game:
    """`rules` are settings, or a dict of them."""
    checked: Any = TypeAdapter(Rules).validate_python(rules)
    match checked.game:  # importing a game loads its compiled code
        case "chomp":
            from rlyard.families.games.boards import chomp

            return chomp.build(checked)
        case "connect_four":
            from rlyard.families.games.boards import connect_four

            return connect_four.build(checked)
        case "hexus":
            from rlyard.families.games.boards import hexus

            return hexus.build(checked)
        case _:
            from rlyard.families.games.boards import tic_tac_toe

            return tic_tac_toe.build(checked)
