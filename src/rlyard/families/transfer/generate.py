"""Places the keys of each room's episodes, and finds their shortest paths."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlyard.contract import Job
from rlyard.families.transfer import DataSettings
from rlyard.families.transfer.rooms import LIMITS, Ints, Rooms, place_keys


class Episodes(NamedTuple):
    keys: Ints
    shortest: Ints


def generate(settings: DataSettings, job: Job) -> None:
    rng, stored = np.random.default_rng([settings.seed, job.name == "test"]), {}
    for room in LIMITS:
        rooms = Rooms(place_keys(room, settings.episodes, rng))
        lengths = [len(rooms.shortest_path(episode)) for episode in range(settings.episodes)]
        stored[room] = [rooms.keys.tolist(), lengths]
    (job.out / "rooms.json").write_text(json.dumps(stored))


def load(folder: Path) -> dict[int, Episodes]:
    stored = json.loads((folder / "rooms.json").read_text())
    return {int(room): Episodes(*map(np.array, parts)) for room, parts in stored.items()}
