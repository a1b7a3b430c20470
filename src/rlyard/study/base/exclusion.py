"""Keeps a study to one run at a time, and leaves nothing in the way when that run is killed."""

import fcntl
import os
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

from rlyard.contract import InputError
from rlyard.study.base.dvc_files import claiming_pids, is_under_dvc
from rlyard.study.base.layout import WORK

SCHEDULED = "RLYARD_SCHEDULED"  # Snakemake's pid, for its jobs: it holds the lock and the logs
DECIDING = "RLYARD_DECIDING"  # the pid of `rlyard decide`, for the Snakemake that it starts
ALREADY_RUNNING = "another snakemake or dvc is running in this study"
_JOB_RUNNING = (
    "a cluster job of an earlier run is still working in this study;"
    " wait for it, or cancel it (`squeue --me` lists it, and `scancel` ends it)"
)
_RUN = "RLYARD_RUN"  # names a run of Snakemake, and its cluster's jobs inherit it
_JOBS = WORK / "jobs"  # holds the name of the run whose jobs may work; each of them locks it
_ORPHANED = "rlyard: the run that started this stage has ended"
_MENDING = (sys.executable, "-P", "-m", "rlyard.study.schedule.mending")
_PATIENCE = 1.0  # seconds; a killed run's stages take a moment to follow it


def lock_study() -> IO[str]:
    """Held until the returned file is closed or the process dies, however it dies.

    A cluster's jobs outlive a killed Snakemake. One that is working keeps the study, and those
    still in the queue lose their right to it here.
    """
    WORK.mkdir(exist_ok=True)
    file = _lock(WORK / "running", ALREADY_RUNNING)
    try:
        with _lock(_JOBS, _JOB_RUNNING) as jobs:
            jobs.truncate(0)
    except BaseException:
        file.close()
        raise
    return file


def admit_jobs() -> None:
    """Lets the jobs that this process submits work in the study, which it has locked."""
    os.environ[_RUN] = uuid.uuid4().hex
    _JOBS.write_text(os.environ[_RUN])


@contextmanager
def working_as_a_job() -> Iterator[None]:
    """Keeps later runs out of the study. Exits if one has begun since this job was submitted."""
    with _JOBS.open("a+") as jobs:
        fcntl.flock(jobs, fcntl.LOCK_SH)
        jobs.seek(0)
        # Not every executor passes the environment on.
        if _RUN in os.environ and jobs.read() != os.environ[_RUN]:
            sys.exit(_ORPHANED)
        yield


def _lock(path: Path, refusal: str) -> IO[str]:
    file, deadline = path.open("a"), time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return file
        time.sleep(0.05)
    file.close()
    raise InputError(f"{Path.cwd()}: {refusal}")


def scheduler_pid() -> int | None:
    """Of the Snakemake or DVC that started this stage; None if it was started by hand."""
    if SCHEDULED in os.environ:
        return int(os.environ[SCHEDULED])
    if not is_under_dvc():
        return None
    with suppress(OSError, ValueError, KeyError, psutil.Error):
        claimed = claiming_pids()
        for ancestor in psutil.Process().parents():  # DVC's shell may stand between
            if ancestor.pid in claimed:
                return ancestor.pid
    sys.exit(_ORPHANED)


def is_alive(pid: int) -> bool:
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def end_with(pid: int) -> None:
    """A stage that outlived its scheduler would write beside the same stage of the next run."""

    def watch() -> None:
        while is_alive(pid):
            time.sleep(0.1)
        os._exit(1)

    if not is_alive(pid):
        sys.exit(_ORPHANED)
    threading.Thread(target=watch, daemon=True).start()


def call_mending(*task: str) -> bool:
    """Runs a task of `schedule.mending` under this process's lock, and says whether it succeeded.

    Those tasks need DVC's stages, which a stage does not load.
    """
    environment = os.environ | {SCHEDULED: str(os.getpid())}
    return subprocess.run([*_MENDING, *task], env=environment).returncode == 0


def guard_lock_files(dvc_pid: int) -> None:
    """`dvc repro` cannot start on a lock file that a kill has cut, and runs no code of ours before
    it reads one. So one detached process waits for it to end, and mends the files."""
    guarded = WORK / "guarded"
    if not guarded.exists() or guarded.read_text() != str(dvc_pid):
        guarded.write_text(str(dvc_pid))
        subprocess.Popen(
            [*_MENDING, "locks", str(dvc_pid)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
