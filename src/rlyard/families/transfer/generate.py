"""Places the keys of each room's episodes, and finds their shortest paths."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlyard.contract import Job
from rlyard.families.transfer import DataSettings
from rlyard.families.transfer.rooms import LIMITS, Ints, Rooms, place_keys
from rlyard.files.output import write_file

FILE = "rooms.json"


class Episodes(NamedTuple):
    keys: Ints
    shortest: Ints
    most_steps: int | None = None  # in place of the room's limit


def generate(settings: DataSettings, job: Job) -> None:
    rng, stored = np.random.default_rng([settings.seed, job.name == "test"]), {}
    for room in LIMITS:
        rooms = Rooms(place_keys(room, settings.episodes, rng))
        lengths = [len(rooms.shortest_path(episode)) for episode in range(settings.episodes)]
        stored[room] = [rooms.keys.tolist(), lengths]
    write_file(job.out / FILE, json.dumps(stored))


def load(folder: Path) -> dict[int, Episodes]:
    stored = json.loads((folder / FILE).read_text())
    return {
        int(room): Episodes(np.array(keys), np.array(shortest), *limit)
        for room, (keys, shortest, *limit) in stored.items()
    }
