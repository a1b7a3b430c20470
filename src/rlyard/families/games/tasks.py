"""A split's games, as `generate` has stored them."""

import json
from dataclasses import dataclass
from pathlib import Path

from safetensors.numpy import load_file

from rlyard.families.games.boards.game import Game, Ints
from rlyard.families.games.boards.making import make_game

GAMES, POSITIONS = "games.json", "positions.safetensors"
BRIEF = "brief"  # an empty file that marks the validation's folder
VALIDATION_BREVITY = 5


@dataclass(frozen=True)
class Task:
    game: Game
    positions: tuple[Ints, Ints] | None  # positions in which the move matters, and its best moves
    brevity: int  # divides the matches; above 1, there is no search for the worst result either


def load_tasks(folder: Path) -> dict[str, Task]:
    arrays = load_file(folder / POSITIONS)
    return {
        name: Task(
            make_game(rules, name),
            (arrays[name], arrays[f"{name}/optimal"]) if name in arrays else None,
            VALIDATION_BREVITY if (folder / BRIEF).exists() else 1,
        )
        for name, rules in json.loads((folder / GAMES).read_text()).items()
    }
