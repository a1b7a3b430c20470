"""A split's games, as `generate` has stored them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors.numpy import load_file

from rlyard.families.games.boards.game import Game, Ints
from rlyard.families.games.boards.making import make_game

GAMES, POSITIONS = "games.json", "positions.safetensors"
BRIEF = "brief"  # an empty file that marks the validation's folder


@dataclass(frozen=True)
class Task:
    name: str
    rules: dict[str, Any]
    game: Game
    positions: tuple[Ints, Ints] | None  # positions in which the move matters, and its best moves
    is_brief: bool = False  # scored on fewer matches, and with no search for its worst result


def load_tasks(folder: Path) -> dict[str, Task]:
    arrays = load_file(folder / POSITIONS)
    return {
        name: Task(
            name,
            rules,
            make_game(rules),
            (arrays[name], arrays[f"{name}/optimal"]) if name in arrays else None,
            (folder / BRIEF).exists(),
        )
        for name, rules in json.loads((folder / GAMES).read_text()).items()
    }
