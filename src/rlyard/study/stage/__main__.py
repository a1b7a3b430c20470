"""Runs one stage for `workflow/stage`: STEP [FAMILY [NAME [SEED]]]."""

import logging
import os
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import cast

from rlyard.contract import InputError
from rlyard.study.stage.check import already_checked, check_params
from rlyard.study.stage.exclusion import (
    SCHEDULED,
    end_with,
    guard_lock_files,
    lock_study,
    scheduler_pid,
)
from rlyard.study.stage.layout import log_file
from rlyard.study.stage.params import read_params
from rlyard.study.stage.receipts import source_at_start
from rlyard.study.stage.steps import STEPS


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in STEPS:
        print(f"usage: workflow/stage {'|'.join(STEPS)} [FAMILY [NAME [SEED]]]", file=sys.stderr)
        return 2
    is_scheduled, scheduler = SCHEDULED in os.environ, scheduler_pid()
    if scheduler:
        end_with(scheduler)
    log, started = _start_log(arguments), time.monotonic()
    source_at_start()
    try:
        with nullcontext() if is_scheduled else lock_study():
            if scheduler and not is_scheduled:
                guard_lock_files(scheduler)
            params = read_params()
            # A folder's files can change while params stay the same.
            if not already_checked(params) or arguments[0] == "read":
                check_params(params)
            cast(Callable[..., None], STEPS[arguments[0]])(params, *arguments[1:])
    except InputError as error:
        log.error(error)
        return 2
    except (OSError, FloatingPointError) as error:
        log.error(f"failed: {error}")
        return 1
    except KeyboardInterrupt:
        log.error("interrupted; the same command carries on")
        return 130
    except Exception:
        log.exception("failed")
        return 1
    log.info(f"done in {time.monotonic() - started:.1f} s")
    return 0


def _start_log(arguments: list[str]) -> logging.Logger:
    handlers: list[logging.Handler] = [logging.StreamHandler()]
    if SCHEDULED not in os.environ:  # Snakemake's job copies all its output to this file
        path = log_file(arguments)
        path.parent.mkdir(parents=True, exist_ok=True)
        handlers.append(logging.FileHandler(path, mode="w", encoding="utf-8"))
    logging.raiseExceptions = False  # on a full disk, the terminal still gets the message
    log = logging.getLogger("rlyard")
    log.setLevel(logging.INFO)
    log.propagate = False
    for handler in handlers:
        handler.setFormatter(logging.Formatter(f"[{' '.join(arguments)}] %(message)s"))
        log.addHandler(handler)
    return log


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
