"""Runs one stage, STEP [FAMILY [NAME [SEED]]], and says how it ended."""

import logging
import os
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import cast

from rlyard.contract import InputError, MethodError
from rlyard.study.base.exclusion import (
    SCHEDULED,
    call_mending,
    end_with,
    guard_lock_files,
    lock_study,
    scheduler_pid,
)
from rlyard.study.base.layout import failure_file, log_file
from rlyard.study.params.blocks import Block, read_params
from rlyard.study.params.check import check_params
from rlyard.study.stage.guard import Guard, OutOfDate
from rlyard.study.stage.resolve import resolve
from rlyard.study.stage.sections import salvage
from rlyard.study.stage.steps import STEPS
from rlyard.study.work.devices import gpu_need

INTERRUPTED = 130
_CHORES: dict[str, Callable[[Block], object]] = {
    "resolve": resolve,
    "check": check_params,
    "salvage": salvage,
}

log = logging.getLogger("rlyard")


def run_stage(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in {**STEPS, **_CHORES}:
        steps = "|".join(["resolve", *STEPS])
        print(f"usage: workflow/stage {steps} [FAMILY [NAME [SEED]]]", file=sys.stderr)
        return 2
    is_scheduled, scheduler = SCHEDULED in os.environ, scheduler_pid()
    if scheduler:
        end_with(scheduler)
    _start_log(arguments)
    with ExitStack() as held:
        try:
            if not is_scheduled:
                held.enter_context(lock_study())
        except InputError as error:
            log.error(error)
            return 2
        if scheduler and not is_scheduled:
            guard_lock_files(scheduler)
        code, failure = _attempt(arguments)
        if failure and arguments[0] in STEPS:
            with suppress(OSError):  # as on a full disk
                note_failure(arguments, failure)
                if scheduler and not is_scheduled:  # Snakemake does this once, at its end
                    call_mending("report")
    return code


def note_failure(arguments: list[str], cause: str) -> None:
    failure_file(arguments).parent.mkdir(parents=True, exist_ok=True)
    failure_file(arguments).write_text(cause, "utf-8")


def _attempt(arguments: list[str]) -> tuple[int, str | None]:
    """The exit code, and the cause if the report should name one."""
    step, started = arguments[0], time.monotonic()
    failure_file(arguments).unlink(missing_ok=True)
    try:
        if step in _CHORES:
            _CHORES[step](read_params())
        else:
            guard = Guard(read_params(), arguments)
            # DVC knows nothing of GPUs.
            if SCHEDULED not in os.environ and not gpu_need(arguments, guard.specs):
                os.environ["CUDA_VISIBLE_DEVICES"] = ""
            cast(Callable[..., None], STEPS[step])(guard, *arguments[1:])
    except InputError as error:
        log.error(error)
        if isinstance(error, MethodError) and error.__cause__:
            with log_file(arguments).open("a", encoding="utf-8") as file:
                traceback.print_exception(error.__cause__, file=file)
            log.error(f"the traceback is in {log_file(arguments)}")
        return 2, None if isinstance(error, OutOfDate) else str(error)
    except (OSError, FloatingPointError) as error:
        log.error(f"failed: {error}")
        return 1, str(error)
    except KeyboardInterrupt:
        log.error("interrupted; the same command carries on")
        return INTERRUPTED, None
    except SystemExit as ending:  # with code 0, half a result would pass for a whole one
        cause = f"the stage's code called exit({ending.code!r})"
        log.error(f"failed: {cause}")
        return 1, cause
    except Exception as error:
        log.exception("failed")
        return 1, f"{type(error).__name__}: {error}"
    if step in STEPS:
        log.info(f"done in {time.monotonic() - started:.1f} s")
    return 0, None


def _start_log(arguments: list[str]) -> None:
    handlers: list[logging.Handler] = [logging.StreamHandler()]
    path = log_file(arguments)
    path.parent.mkdir(parents=True, exist_ok=True)
    if SCHEDULED not in os.environ:  # Snakemake's job copies all its output to this file
        path.write_bytes(b"")
        handlers.append(logging.FileHandler(path, encoding="utf-8"))
    logging.raiseExceptions = False  # on a full disk, the terminal still gets the message
    log.setLevel(logging.INFO)
    log.propagate = False
    for handler in handlers:
        handler.setFormatter(logging.Formatter(f"[{' '.join(arguments)}] %(message)s"))
        log.addHandler(handler)
