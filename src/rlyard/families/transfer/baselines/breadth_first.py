"""Shortest paths. Unlike the agents, it is given the map and the places of the keys."""

import numpy as np

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.transfer.generate import load
from rlyard.families.transfer.rooms import Ints, Rooms
from rlyard.families.transfer.scoring import Policy, score

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def evaluate(settings: Settings, job: Scoring) -> None:
    for episodes in load(job.data["generated"]).values():
        score(job, episodes, _planner())


def _planner() -> Policy:
    paths: list[list[int]] = []

    def follow(rooms: Rooms) -> Ints:
        if not paths:
            paths.extend([*rooms.shortest_path(episode), 0] for episode in range(len(rooms.keys)))
        return np.array([path[age] for path, age in zip(paths, rooms.ages, strict=True)])

    return follow
