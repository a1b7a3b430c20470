"""The files that this family's steps read and write."""

from rlyard.contract import Stages

STAGES = Stages(
    generate=["graphs.safetensors"],
    evaluate=["example.json"],
    figures=["attack"],
    curves=lambda data: [f"{case}/accuracy_lost" for case in data.cases],
)
