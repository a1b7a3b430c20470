"""GLEET's backbones with no agent: PSO, or with groups DMS-PSO."""

from functools import partial

from pydantic import Field

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.problem.protocol import Solver
from rlyard.families.bbo.search.batched import PopulationSearch
from rlyard.families.bbo.search.swarm import SwarmSettings, plain_swarm


class Settings(MethodSettings):
    exploration_weight: float = Field(0.5, ge=0, le=1)
    """The share of the pull that goes to a particle's own best."""
    backbone: SwarmSettings = SwarmSettings()
    """The swarm."""


def solver(settings: Settings, job: Scoring) -> Solver:
    return partial(
        PopulationSearch, partial(plain_swarm, settings.backbone, settings.exploration_weight)
    )
