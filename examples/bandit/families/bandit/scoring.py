"""Scores any method. Here a solver is a function that chooses the arm for one pull."""

from collections.abc import Callable

import numpy as np

from rlyard.contract import InvalidAnswer, Scoring
from rlyard.scoring import Attempt, score_tasks

Solver = Callable[[], int]
PULLS = 20  # on each machine


def score(solver: Solver, job: Scoring, *, variant: str, untrained: bool) -> None:
    def measure(machines: np.ndarray, attempt: Attempt) -> None:
        scores = {}
        for number, payouts in enumerate(machines):
            name = str(number)
            arms = [attempt.ask(name, solver) for _ in range(PULLS)]
            with attempt.solving(name):
                if not set(arms) <= {0, 1, 2, 3}:
                    raise InvalidAnswer("chose an arm that the machine does not have")
            scores[name] = {"payout": payouts[arms].mean()}
        attempt.record(scores)

    tasks = {"four_arms": np.load(job.data["generated"] / "machines.npy")}
    score_tasks(job, tasks, measure, variant=variant, untrained=untrained)
