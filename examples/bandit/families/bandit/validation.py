"""The machines on which the best agent is chosen."""

import shutil
from pathlib import Path


def instances(train: Path, scratch: Path) -> Path:
    """Makes a folder like the test split's, of machines that no agent trains on."""
    shutil.copyfile(train / "validation.npy", scratch / "machines.npy")
    return scratch
