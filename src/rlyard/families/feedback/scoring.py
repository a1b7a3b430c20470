"""Counts a guesser's attempts against simulated teachers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from statistics import fmean

import numpy as np

from rlyard.contract import Scoring
from rlyard.families.feedback.generate import load
from rlyard.families.feedback.guessers import Solver
from rlyard.families.feedback.pegs import Pegs, rate
from rlyard.families.feedback.settings import DataSettings
from rlyard.learn.answers import checked_choices
from rlyard.scoring import Attempt, score_tasks, validate_tasks

PATIENCE = 20  # a game is given up after this many attempts for each bag


@dataclass(frozen=True)
class Informed:
    """A baseline that is told what no agent may know: the noise of the teacher that it meets."""

    given_noise: Callable[[float], Solver]


def score(solver: Solver | Informed, job: Scoring, *, variant: str, untrained: bool) -> None:
    data = load(job.data["generated"])
    measure = partial(_play_all, solver, data, job.seed)
    score_tasks(job, data.teachers, measure, variant=variant, untrained=untrained)


def curve_points(solver: Solver, data: DataSettings, seed: int, method: str) -> dict[str, float]:
    """The mean number of attempts with each teacher."""
    measure = partial(_play_all, solver, data, seed)
    return {
        f"{teacher}/attempts": fmean(game["attempts"] for game in games.values())
        for teacher, games in validate_tasks("feedback", method, data.teachers, measure).items()
    }


def _play_all(
    solver: Solver | Informed, data: DataSettings, seed: int, noise: float, attempt: Attempt
) -> None:
    if isinstance(solver, Informed):
        solver = attempt.ask("", solver.given_noise, noise)
    game, solvers_copy = Pegs(data), Pegs(data)
    rng, scores = np.random.default_rng(seed), {}
    for round_, secret in attempt.progress(list(np.ndindex(data.rounds, len(game)))):
        name = f"{game.name(secret)} {round_}"
        teacher = np.random.default_rng([data.seed, round_, secret])
        guesser = attempt.ask(name, solver, solvers_copy, rng)
        with attempt.solving(name):
            for count in range(1, PATIENCE * len(game) + 1):
                scores[name] = {"attempts": count}
                with attempt.stopwatch:
                    guess = guesser.guess()
                bag = int(checked_choices(guess, (), len(game), "guess"))
                if bag == secret or count == PATIENCE * len(game):
                    break
                rating = float(rate(game, game.shared[bag, secret], noise, teacher))
                with attempt.stopwatch:
                    guesser.learn(bag, rating)
    attempt.record(scores)
