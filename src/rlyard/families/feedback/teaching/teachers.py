"""Teachers that are asked in turn. Each rates a lesson's attempt, or gives None to stop."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from rlyard.contract import InputError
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
    """Gives a bag its logged ratings in order. Beyond those, it gives the mean rating of the
    logged attempts that were as near to the secret."""
    unused = defaultdict(list)
    for name, rating in reversed(ratings):
        unused[name].append(rating)

    def rate(lesson: Lesson) -> float:
        name, shared = lesson.game.name(lesson.attempt), _shared(lesson, lesson.attempt)
        if unused[name]:
            return unused[name].pop()
        alike = [r for bag, r in ratings if _shared(lesson, lesson.game.named(bag)) == shared]
        if not alike:
            raise InputError(f"the logged game rates neither {name} nor a bag with {shared} right")
        return round(fmean(alike), 1)

    return rate


def _shared(lesson: Lesson, bag: int) -> int:
    return lesson.game.shared[bag, lesson.secret]
