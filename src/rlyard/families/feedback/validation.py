"""The instances on which the best agent and the baselines' settings are chosen."""

from pathlib import Path


def instances(train: Path, scratch: Path) -> Path:
    """Every bag is a secret in both splits, but the teachers' noise is drawn apart."""
    return train
