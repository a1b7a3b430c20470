"""Teachers that are asked in turn. Each rates a lesson's attempt, or gives None to stop."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from rlyard.families.feedback.pegs import HIGHEST, LOWEST
from rlyard.families.feedback.teaching.lesson import Lesson

Teacher = Callable[[Lesson], float | None]


def simulated(noise: float, seed: int) -> Teacher:
    rng = np.random.default_rng([seed, 1])
    return lambda lesson: float(lesson.game.rating(_shared(lesson, lesson.attempt), noise, rng))


def terminal(lesson: Lesson) -> float | None:
    while True:
        try:
            typed = input(f"  Your rating, from {LOWEST:g} to {HIGHEST:g}, or quit: ").strip()
            if typed.lower() in ("q", "quit"):
                return None
            if LOWEST <= (rating := float(typed.replace(",", "."))) <= HIGHEST:
                return round(rating, 1)
        except (EOFError, KeyboardInterrupt):
            return None
        except ValueError:
            pass
        print(f"  That is not a number from {LOWEST:g} to {HIGHEST:g}.")


def replayed(ratings: Sequence[tuple[str, float]]) -> Teacher:
    """Gives a bag its logged ratings in order. Beyond those, it interpolates the log's mean rating
    by the pegs that are right, between the ends of the scale."""
    unused = defaultdict(list)
    for name, rating in reversed(ratings):
        unused[name].append(rating)

    def rate(lesson: Lesson) -> float:
        if logged := unused[lesson.game.name(lesson.attempt)]:
            return logged.pop()
        by_shared = defaultdict(list)
        for name, rating in ratings:
            by_shared[_shared(lesson, lesson.game.named(name))].append(rating)
        means = {0: LOWEST, lesson.game.pegs: HIGHEST} | {k: fmean(r) for k, r in by_shared.items()}
        known = np.transpose(sorted(means.items()))
        return round(float(np.interp(_shared(lesson, lesson.attempt), *known)), 1) + 0.0

    return rate


def _shared(lesson: Lesson, bag: int) -> int:
    return lesson.game.shared[bag, lesson.secret]
