"""`rlyard teach`."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from rlyard.contract import InputError
from rlyard.families.feedback.pegs import Pegs
from rlyard.families.feedback.teaching import teachers
from rlyard.families.feedback.teaching.camera import Camera
from rlyard.families.feedback.teaching.lesson import Lesson, LessonSettings
from rlyard.families.feedback.teaching.log import Log
from rlyard.files.faults import first_fault
from rlyard.files.output import check_writable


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
        asked: dict[str, teachers.Teacher] = {
            "terminal": teachers.terminal,
            "simulated": teachers.simulated(settings.noise, settings.seed),
            "replay": teachers.replayed(ratings),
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


def _converse(lesson: Lesson, teacher: teachers.Teacher, log: Path) -> None:
    print(f"The secret is {lesson.game.name(lesson.secret)}.")
    while not lesson.won:
        print(f"Attempt {len(lesson.history) + 1}: {lesson.game.name(lesson.attempt)}")
        if (rating := teacher(lesson)) is None:
            break
        if teacher is not teachers.terminal:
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
