"""The files that this family's steps read and write."""

from rlyard.contract import Stages

STAGES = Stages(
    generate=["settings.json"],
    figures=["attempts"],
    curves=lambda data: [f"{task}/attempts" for task in data.teachers],
)
