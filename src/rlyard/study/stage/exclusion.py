"""Keeps a study to one run at a time, and leaves nothing in the way when that run is killed."""

import fcntl
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from rlyard.contract import InputError
from rlyard.study.stage.layout import DVC_CLAIMS, WORK

SCHEDULED = "RLYARD_SCHEDULED"  # set for Snakemake's jobs: it holds the lock and keeps the logs
ALREADY_RUNNING = "another snakemake or dvc is running in this study"
_PATIENCE = 1.0  # seconds; a killed run's stages take a moment to follow it


def lock_study() -> IO[str]:
    """Held until the returned file is closed or the process dies, however it dies."""
    WORK.mkdir(exist_ok=True)
    file, deadline = (WORK / "running").open("a"), time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return file
        time.sleep(0.05)
    file.close()
    raise InputError(f"{Path.cwd()}: {ALREADY_RUNNING}")


def end_with_parent() -> None:
    """A stage that outlived its scheduler would write beside the same stage of the next run."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def guard_lock_files() -> None:
    """`dvc repro` cannot start on a lock file that a kill has cut, and runs no code of ours before
    it reads one. So one detached process waits for it to end, and mends the files."""
    with suppress(OSError, ValueError, KeyError, StopIteration):
        pid = str(next(iter(json.loads(DVC_CLAIMS.read_text())["write"].values()))["pid"])
        guarded = WORK / "guarded"
        if not guarded.exists() or guarded.read_text() != pid:
            guarded.write_text(pid)
            subprocess.Popen(
                [sys.executable, "-P", "-m", "rlyard.study.lockfiles", pid],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
