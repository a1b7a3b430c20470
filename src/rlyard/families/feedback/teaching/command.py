"""`rlyard teach`, and its teachers that need no window."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from pydantic import ValidationError

from rlyard.contract import InputError
from rlyard.families.feedback.pegs import HIGHEST, LOWEST, Pegs, rate
from rlyard.families.feedback.teaching.camera import Camera
from rlyard.families.feedback.teaching.lesson import Lesson, LessonSettings
from rlyard.families.feedback.teaching.log import Log
from rlyard.files.faults import first_fault
from rlyard.files.output import check_writable

Teacher = Callable[[Lesson], float | None]  # rates a lesson's attempt, or gives None to stop


def teach(
    options: dict[str, Any],
    *,
    secret: str | None,
    log: Path,
    replay: int | None,
    theme: str,
    camera: str | None,
    analyser: str | None,
) -> None:
    """`options` are the lesson's settings, with None for those that were not given."""
    given = {name: value for name, value in options.items() if value is not None}
    check_writable(log, [])
    if theme not in ("light", "dark"):
        raise InputError(f"--theme {theme}: choose light or dark")
    if analyser is not None and camera is None:
        raise InputError("--analyser needs --camera")
    if "noise" in given and given.get("teacher") != "simulated":
        raise InputError("--noise needs --teacher simulated")
    ratings: list[tuple[str, float]] = []
    if replay is not None:
        if (
            secret
            or given.keys() & {"colours", "pegs"}
            or given.get("teacher", "replay") != "replay"
        ):
            raise InputError("--replay takes its teacher, secret and sizes from the log")
        if not log.exists():
            raise InputError(f"{log}: no such log")
        logged, secret, ratings = Log(log).game(replay)
        given = logged | given | {"teacher": "replay"}
    elif given.get("teacher") == "replay":
        raise InputError("--teacher replay needs the number of a logged game: --replay N")
    settings = _checked(given)
    game = Pegs(settings)
    drawn = int(np.random.default_rng([settings.seed, 2]).integers(len(game)))
    bag = drawn if secret is None else game.named(secret)

    with ExitStack() as held:
        store, eye = Log(log), None
        begin = partial(Lesson, settings, log=store)
        if camera is not None:
            eye = held.enter_context(closing(Camera(camera, analyser, store)))
            begin = partial(begin, on_rating=eye.capture)
        if settings.teacher == "window":
            return _open_window(game, bag, begin, theme, eye)
        asked: dict[str, Teacher] = {
            "terminal": terminal,
            "simulated": simulated(settings.noise, settings.seed),
            "replay": replayed(ratings),
        }
        _converse(begin(bag), asked[settings.teacher], log)


def _checked(given: dict[str, Any]) -> LessonSettings:
    try:
        return LessonSettings(**given)
    except ValidationError as error:
        keys, cause = first_fault(LessonSettings, error)
        option = f"--{keys[0]} {given[keys[0]]}" if keys else "--colours and --pegs"
        cause = cause.partition(" (got ")[0]
        raise InputError(f"{option}: {cause}") from None


def _converse(lesson: Lesson, teacher: Teacher, log: Path) -> None:
    print(f"The secret is {lesson.game.name(lesson.secret)}.")
    while not lesson.won:
        print(f"Attempt {len(lesson.history) + 1}: {lesson.game.name(lesson.attempt)}")
        if (rating := teacher(lesson)) is None:
            break
        if teacher is not terminal:
            print(f"  rated {rating:g}")
        lesson.rate(rating)
    lesson.pause()
    ending = "Found at attempt" if lesson.won else "\nStopped after attempt"
    print(f"{ending} {len(lesson.history)}. This is game {lesson.key} in {log}.")


def _open_window(
    game: Pegs, secret: int, begin: Callable[[int], Lesson], theme: str, camera: Camera | None
) -> None:
    hint = "use --teacher terminal"
    try:
        from tkinter import TclError

        from rlyard.families.feedback.teaching.window import Window
    except ImportError:
        raise InputError(f"this Python has no Tk; install it (python3-tk), or {hint}") from None
    try:
        window = Window(game, secret, begin, theme, camera)
    except TclError as error:
        raise InputError(f"no window can be opened ({error}); {hint}") from None
    window.mainloop()


def simulated(noise: float, seed: int) -> Teacher:
    rng = np.random.default_rng([seed, 1])
    return lambda lesson: float(rate(lesson.game, _shared(lesson, lesson.attempt), noise, rng))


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

    def teacher(lesson: Lesson) -> float:
        if logged := unused[lesson.game.name(lesson.attempt)]:
            return logged.pop()
        by_shared = defaultdict(list)
        for name, rating in ratings:
            by_shared[_shared(lesson, lesson.game.named(name))].append(rating)
        means = {0: LOWEST, lesson.game.pegs: HIGHEST} | {k: fmean(r) for k, r in by_shared.items()}
        known = np.transpose(sorted(means.items()))
        return round(float(np.interp(_shared(lesson, lesson.attempt), *known)), 1) + 0.0

    return teacher


def _shared(lesson: Lesson, bag: int) -> int:
    return lesson.game.shared[bag, lesson.secret]
