"""All that the Snakemake workflow calls: it opens the study, and runs each job."""

import gc
import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from dvc.exceptions import DvcException
from dvc.lock import Lock, LockError

from rlyard.contract import InputError
from rlyard.study import housekeeping
from rlyard.study.gpus import GpuPool, visible_gpus
from rlyard.study.lockfiles import mend_cut_files
from rlyard.study.plan import PlannedStage, plan_study
from rlyard.study.recorder import Recorder
from rlyard.study.stage.check import check_params
from rlyard.study.stage.exclusion import ALREADY_RUNNING, SCHEDULED, lock_study
from rlyard.study.stage.layout import DVC_CLAIMS
from rlyard.study.stage.params import read_params


class StageError(Exception):
    """The message names the stage and the cause."""


class Runner:
    def __init__(self, config: Mapping[str, Any], *, is_main: bool, is_dry: bool) -> None:
        """A cluster's jobs parse the workflow too, each in a process that is not the main one."""
        jobs_per_gpu = config.get("jobs_per_gpu", 1)
        if type(jobs_per_gpu) is not int or jobs_per_gpu < 1:
            raise InputError(f"jobs_per_gpu: should be a whole number from 1, not {jobs_per_gpu!r}")
        # Planning loads many objects that live to the end, and collecting among them is slow.
        gc.disable()
        self._held = ExitStack()
        self.gpus = GpuPool(visible_gpus() if is_main else [], jobs_per_gpu)
        self._assigns_gpus = is_main  # a cluster does that itself
        self._is_live = is_main and not is_dry
        params = read_params()
        if is_main:
            self._tidy(is_dry)
            check_params(params)
            if not is_dry:
                housekeeping.remove_unnamed_data(params)
        try:
            self._recorder = Recorder()
            self.stages = plan_study(self._recorder.graph, params, find_stale=is_main)
        except DvcException as error:
            raise InputError(f"DVC cannot read this study: {error}") from error
        self._planned = {stage.address: stage for stage in self.stages}
        gc.freeze()
        gc.enable()

    def run(self, address: str, force: bool) -> None:
        """Restores the stage's outputs or runs its command, and records them with DVC."""
        stage = self._planned[address]
        try:
            if not self._recorder.restore(address, force):
                self._execute(stage)
            self._recorder.record(address)
        except (OSError, DvcException) as error:
            causes = [str(part) for part in (error, error.__cause__) if part]
            raise StageError(f"[{stage.title}] cannot be stored: {': '.join(causes)}") from None

    def note_force(self, stage: PlannedStage, asked: bool) -> bool:
        """Whether the stage is to run whatever the cache holds. The main process decides."""
        note = Path(stage.marker).with_name(f"{stage.rule}.forced")
        if self._is_live:
            note.unlink(missing_ok=True)
            if asked or stage.misrecorded:
                note.parent.mkdir(exist_ok=True)
                note.touch()
        return note.exists()

    def _tidy(self, is_dry: bool) -> None:
        housekeeping.refresh_links()
        housekeeping.allow_missing_git()
        try:
            self._held.enter_context(lock_study())
            DVC_CLAIMS.parent.mkdir(exist_ok=True)
            self._held.enter_context(Lock(str(DVC_CLAIMS.with_name("lock"))))
        except (InputError, LockError):
            if not is_dry:
                raise InputError(f"{Path.cwd()}: {ALREADY_RUNNING}") from None
        else:
            mend_cut_files()
        if is_dry:
            self._held.close()

    def _execute(self, stage: PlannedStage) -> None:
        with self.gpus.lend(stage.gpu) as gpu, Path(stage.log).open("wb", buffering=0) as log:
            environment = {**os.environ, SCHEDULED: str(os.getpid())}
            if self._assigns_gpus:
                environment["CUDA_VISIBLE_DEVICES"] = gpu
            with subprocess.Popen(
                stage.command,
                cwd=stage.folder,
                env=environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            ) as process:
                assert process.stdout
                for line in process.stdout:
                    sys.stderr.buffer.write(line)
                    sys.stderr.flush()
                    log.write(line)
        if code := process.returncode:
            ending = f"was killed by signal {-code}" if code < 0 else f"failed with code {code}"
            raise StageError(f"[{stage.title}] {ending}; its log is {stage.log}")
