"""The files that this family's steps read and write."""

from rlyard.contract import Stages

STAGES = Stages(
    generate=["cases.jsonl"],
    read=["cases.jsonl"],
    evaluate=["example.json"],
    baseline=["example.json"],
    figures=["gantt"],
    curves=lambda data: ["validation_excess"],
)
