"""A random walk that avoids walls, and heads for a key or the goal once it is in sight."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rlyard import transfer
from rlyard.contract import MethodSettings, Scoring

# Up, right, down and left, and the 24 cells around, each as rows down and columns right.
MOVES = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])
AROUND = np.array(
    [(row, column) for row in range(-2, 3) for column in range(-2, 3) if row or column]
)
NEIGHBOURS = [AROUND.tolist().index(move) for move in MOVES.tolist()]


class Settings(MethodSettings):
    pull: float = Field(1.0, ge=0)
    """How strongly it heads for what it sees."""


def solver(settings: Settings, job: Scoring) -> transfer.Solver:
    rng = np.random.default_rng(job.seed)

    def policy(seen: NDArray[np.float32]) -> NDArray[np.int64]:
        cells = seen[:, 4:]
        appeal = settings.pull * np.sign((cells == 1) @ AROUND @ MOVES.T)
        appeal[cells[:, NEIGHBOURS] == -1] = -np.inf
        return (appeal + rng.gumbel(size=appeal.shape)).argmax(1)

    return lambda room: policy
