"""The files that this family's steps read and write."""

from rlyard.contract import Stages
from rlyard.families.transfer import MOST_KEYS

STAGES = Stages(
    generate=["rooms.json"],
    evaluate=["paths.json"],
    figures=["paths"],
    curves=lambda data: [f"keys_{keys}/efficiency" for keys in range(1, MOST_KEYS + 1)],
)
