"""The instances on which the best agent and the baselines' settings are chosen."""

from pathlib import Path


def instances(train: Path, scratch: Path) -> Path:
    """The train split holds only validation episodes: training draws its own. A task with a model
    has no episodes to keep apart, since its score is exact."""
    return train
