"""The instances on which the best agent and the baselines' settings are chosen."""

import shutil
from pathlib import Path

from rlyard.families.populations.generate import UNFILMED


def instances(train: Path, scratch: Path) -> Path:
    """The train split's worlds are only for validation: evolution has one of its own. The bees
    have just one meadow."""
    shutil.copytree(train, scratch, copy_function=shutil.copyfile, dirs_exist_ok=True)
    (scratch / UNFILMED).touch()
    return scratch
