"""The released base of a study's copy of a packaged agent, whose Settings hold its parts."""

from rlyard.families.bbo.neural.design import RELEASED_NAMES, Design
from rlyard.families.bbo.neural.settings import SteeringSettings
from rlyard.families.bbo.problems.catalogue import TRAINED_ON

__all__ = ["TRAINED_ON", "Agent"]


class Agent(SteeringSettings):
    def design(self) -> Design:
        parts = {part: getattr(self, name) for part, name in RELEASED_NAMES.items()}
        return Design(settings=self, **parts)
