"""The instances on which the best agent and the baselines' settings are chosen."""

from pathlib import Path


def instances(train: Path, scratch: Path) -> Path:
    """This family's train split holds nothing else: training draws its own."""
    return train
