"""GLEET's backbones with no agent: PSO, or with groups DMS-PSO."""

from functools import partial

from pydantic import Field

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.bbo.running import BatchedSolver
from rlyard.families.bbo.search.episodes import BatchedSearch, EpisodeBatch
from rlyard.families.bbo.search.swarm import Swarm, SwarmSettings
from rlyard.families.bbo.search.unsteered import Unsteered
from rlyard.families.bbo.solvers import Solver


class Settings(MethodSettings):
    exploration_weight: float = Field(0.5, ge=0, le=1)
    """The share of the pull that goes to a particle's own best."""
    backbone: SwarmSettings = SwarmSettings()
    """The swarm."""


def start(settings: Settings, batch: EpisodeBatch) -> BatchedSearch:
    return Unsteered(Swarm(settings.backbone, batch), 0, [settings.exploration_weight])


def solver(settings: Settings, job: Scoring) -> Solver:
    return BatchedSolver(partial(start, settings))
