"""The files that this family's steps read and write."""

from rlyard.contract import Stages

STAGES = Stages(
    generate=["games.json", "positions.safetensors"],
    figures=["matches"],
    curves=lambda data: [
        f"{game}/{curve}"
        for game in data.games
        for curve in ("optimal_moves", "against_random", "table_size")
    ],
)
