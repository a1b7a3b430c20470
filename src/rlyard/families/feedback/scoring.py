"""Counts a guesser's attempts against simulated teachers."""

from collections.abc import Callable, Iterable

import numpy as np

from rlyard.contract import Scoring
from rlyard.families.feedback.generate import load
from rlyard.families.feedback.guessers import Guesser
from rlyard.families.feedback.pegs import Pegs
from rlyard.families.feedback.settings import DataSettings
from rlyard.scoring import Stopwatch

Maker = Callable[[Pegs, np.random.Generator], Guesser]
PATIENCE = 20  # a game is given up after this many attempts for each bag


def attempts(data: DataSettings, noise: float, make: Maker, seed: int) -> dict[str, int]:
    game, rng, counts = Pegs(data), np.random.default_rng(seed), {}
    for round_, secret in np.ndindex(data.rounds, len(game)):
        guesser, teacher = make(game, rng), np.random.default_rng([data.seed, round_, secret])
        count = 1
        while (bag := guesser.guess()) != secret and count < PATIENCE * len(game):
            guesser.learn(bag, game.rating(game.shared[bag, secret], noise, teacher))
            count += 1
        counts[f"{game.name(secret)} {round_}"] = count
    return counts


def score(
    job: Scoring, make: Maker, teachers: Iterable[str] | None = None, untrained: bool = False
) -> None:
    data = load(job.data["generated"])
    for name in job.progress(list(data.teachers if teachers is None else teachers)):
        with Stopwatch() as clock:
            counts = attempts(data, data.teachers[name], make, job.seed)
        scores = {game: {"attempts": count} for game, count in counts.items()}
        job.record(name, scores, cpu_seconds=clock.seconds, untrained=untrained)
