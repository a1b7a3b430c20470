"""The instances on which the best agent and the baselines' settings are chosen."""

from pathlib import Path


def instances(train: Path, scratch: Path) -> Path:
    """The train split's worlds are only for validation: training has worlds of its own. The bees
    have just one meadow."""
    return train
