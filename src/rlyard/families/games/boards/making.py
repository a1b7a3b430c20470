"""Builds a game from its rules."""

from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from rlyard.families.games.boards.game import Game
from rlyard.families.games.settings import Rules

_RULES: TypeAdapter[Any] = TypeAdapter(Rules)


def make_game(rules: Any, name: str = "") -> Game:
    """`rules` are settings, or a dict of them."""
    checked = _RULES.validate_python(rules)
    return replace(_build(checked), name=name, rules=checked.model_dump())


def _build(checked: Any) -> Game:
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
