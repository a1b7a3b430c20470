"""The instances on which the best agent and the baselines' settings are chosen."""

import json
from pathlib import Path

from rlyard.families.transfer.generate import FILE
from rlyard.families.transfer.rooms import LIMITS
from rlyard.files.output import write_file

LIMIT_DIVISOR = 5


def instances(train: Path, scratch: Path) -> Path:
    """The train split holds only validation episodes: training draws its own. They get a shorter
    limit, since one lost episode sets the cost of them all."""
    stored = json.loads((train / FILE).read_text())
    for room, parts in stored.items():
        parts.append(LIMITS[int(room)] // LIMIT_DIVISOR)
    write_file(scratch / FILE, json.dumps(stored))
    return scratch
