"""List scheduling by latest start, once or in both directions of time."""

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.hls.scoring import score_baseline
from rlyard.families.hls.search.lists import plain_list, two_way_list

DETERMINISTIC = True


class Settings(MethodSettings):
    two_way: bool = False


def evaluate(settings: Settings, job: Scoring) -> None:
    score_baseline(two_way_list if settings.two_way else plain_list, job)
