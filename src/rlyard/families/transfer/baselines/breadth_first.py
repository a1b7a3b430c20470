"""Shortest paths. Unlike the agents, it is given the map and the places of the keys."""

from itertools import zip_longest

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.transfer.rooms import Policy, Rooms
from rlyard.families.transfer.scoring import Informed

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Informed:
    def plan(rooms: Rooms) -> Policy:
        paths = [rooms.shortest_path(episode) for episode in range(len(rooms.keys))]
        moves = zip_longest(*paths, fillvalue=0)
        return lambda seen: next(moves)

    return Informed(plan)
