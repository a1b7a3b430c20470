"""Builds a game from its rules."""

import importlib
from typing import Any

from pydantic import TypeAdapter

from rlyard.families.games.boards.game import Game
from rlyard.families.games.settings import Rules


def make_game(rules: Any) -> Game:
    """`rules` are settings, or a dict of them. Each game's file loads its compiled code."""
    checked: Any = TypeAdapter(Rules).validate_python(rules)
    return importlib.import_module(f"{__package__}.{checked.game}").build(checked)
