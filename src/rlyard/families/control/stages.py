"""The files that this family's steps read and write."""

from rlyard.contract import Stages

STAGES = Stages(
    generate=["tasks.json", "models.safetensors", "own.py"],
    scripts=lambda data: [data.own_file],
    curves=lambda data: [f"{task}/return" for task in data.tasks],
)
