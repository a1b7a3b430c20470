"""The instances on which the best agent and the baselines' settings are chosen."""

import shutil
from pathlib import Path

from rlyard.families.games.tasks import BRIEF


def instances(train: Path, scratch: Path) -> Path:
    """The train split holds only validation positions. Matches do not depend on the split, so they
    would cost as much as in the test unless they were cut short."""
    shutil.copytree(train, scratch, copy_function=shutil.copyfile, dirs_exist_ok=True)
    (scratch / BRIEF).touch()
    return scratch
