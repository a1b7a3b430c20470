"""Runs a policy through a room's episodes."""

from collections.abc import Callable

import numpy as np

from rlyard.contract import Scoring
from rlyard.families.transfer.generate import Episodes
from rlyard.families.transfer.rooms import MOVES, Ints, Rooms
from rlyard.scoring import Stopwatch

Policy = Callable[[Rooms], Ints]


def at_random(rng: np.random.Generator) -> Policy:
    return lambda rooms: rng.integers(len(MOVES), size=len(rooms.cells))


def walk(rooms: Rooms, policy: Policy, most_steps: int | None = None) -> list[int]:
    """Returns the first episode's cells."""
    trail = [rooms.start]
    while rooms.running.any() and len(trail) <= (most_steps or rooms.limit):
        rooms.step(policy(rooms))
        trail.append(int(rooms.cells[0]))
    return trail[: rooms.ages[0] + 1]


def score(job: Scoring, episodes: Episodes, policy: Policy, untrained: bool = False) -> list[int]:
    rooms = Rooms(episodes.keys)
    with Stopwatch() as clock:
        trail = walk(rooms, policy, episodes.most_steps)
    scores = {
        str(k): {"detour": steps / episodes.shortest[k] - 1, "steps": steps, "reached": reached}
        for k, (steps, reached) in enumerate(zip(rooms.ages, rooms.reached, strict=True))
    }
    job.record(f"keys_{rooms.count}", scores, cpu_seconds=clock.seconds, untrained=untrained)
    return trail
