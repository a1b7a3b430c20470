"""The files that this family's steps read and write."""

from rlyard.contract import Stages

STAGES = Stages(
    generate=["settings.json"],
    evaluate=["example.gif"],
    figures=["worlds"],
    results=["life.gif", "bees.gif"],
    curves=lambda data: [f"{kind}/gain" for kind in ("herbivores", "predators", "bees")],
)
