"""GLEET's backbones with no agent: PSO, or with groups DMS-PSO."""

from pydantic import Field

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.scoring import score_baseline
from rlyard.families.bbo.search.arena import Arena, Search
from rlyard.families.bbo.search.swarm import Swarm, SwarmSettings
from rlyard.families.bbo.search.unsteered import Unsteered


class Settings(MethodSettings):
    exploration_weight: float = Field(0.5, ge=0, le=1)
    backbone: SwarmSettings = SwarmSettings()

    def start(self, arena: Arena) -> Search:
        return Unsteered(Swarm(self.backbone, arena), 0, [self.exploration_weight])


def evaluate(settings: Settings, job: Scoring) -> None:
    score_baseline(settings.start, job)
