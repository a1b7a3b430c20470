"""A random walk that keeps its heading, avoids walls, and makes for a key or goal in sight."""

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
    pull: float = Field(2.0, ge=0)
    """How strongly it heads for what it sees."""
    momentum: float = Field(1.0, ge=0)
    """How strongly it keeps its heading."""


def solver(settings: Settings, job: Scoring) -> transfer.Solver:
    def policy_for(room: int) -> transfer.Policy:
        rng, headings = np.random.default_rng(job.seed), np.zeros(2)

        def policy(seen: NDArray[np.float32]) -> NDArray[np.int64]:
            nonlocal headings
            cells = seen[:, 4:]
            aims = np.sign((cells == 1) @ AROUND)
            appeal = (settings.pull * aims + settings.momentum * headings) @ MOVES.T
            appeal[cells[:, NEIGHBOURS] == -1] = -np.inf
            moves = (appeal + rng.gumbel(size=appeal.shape)).argmax(1)
            headings = MOVES[moves]
            return moves

        return policy

    return policy_for
