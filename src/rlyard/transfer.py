"""All that your own agent or baseline needs for transfer between rooms. See docs/transfer.md."""

import numpy as np

from rlyard.contract import Declined, Training
from rlyard.families.transfer.generate import load
from rlyard.families.transfer.rooms import LIMITS, Policy, Rooms, Solver, place_keys
from rlyard.families.transfer.scoring import curve_points
from rlyard.files.faults import training_job

__all__ = ["Declined", "Policy", "Rooms", "Solver", "training_rooms", "validate"]


def training_rooms(room: int, episodes: int, rng: np.random.Generator) -> Rooms:
    """Fresh episodes, side by side, in the room with this many keys."""
    if room not in LIMITS:
        raise ValueError(f"a room has from 1 to {max(LIMITS)} keys, not {room}")
    return Rooms(place_keys(room, episodes, rng))


def validate(solver: Solver, job: Training) -> dict[str, float]:
    """Points for `job.record`: the efficiency in each room's validation episodes."""
    return curve_points(solver, load(training_job(job).data["generated"]), job.name)
