"""All that the Snakemake rules call: it opens the study, and runs each job."""

import atexit
import gc
import os
import shutil
import signal
import sys
import threading
import time
from collections.abc import Collection, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from rlyard.contract import InputError
from rlyard.study.base.exclusion import DECIDING, SCHEDULED, admit_jobs, end_with, working_as_a_job
from rlyard.study.base.installation import warn_of_a_copy
from rlyard.study.base.layout import FAILURES, INSTALLED, LAUNCHER, failure_file, package_folder
from rlyard.study.params.blocks import read_params
from rlyard.study.params.check import check_outline, unchecked
from rlyard.study.params.overlap import refuse_overlap
from rlyard.study.params.specs import Specs, spec_key
from rlyard.study.params.stage_files import add_assets, write_stage_files
from rlyard.study.schedule import housekeeping
from rlyard.study.schedule.dvc_locks import holding_the_study
from rlyard.study.schedule.dvc_repository import Repository
from rlyard.study.schedule.gpus import GpuPool, visible_gpus
from rlyard.study.schedule.launcher import Launcher
from rlyard.study.schedule.mending import write_partial_report
from rlyard.study.schedule.plan import (
    PlannedStage,
    changed_stages,
    plan_study,
    resolve_address,
)
from rlyard.study.schedule.rest import recall_plan, remember_plan, state_of_study
from rlyard.study.stage.resolve import write_specs
from rlyard.study.stage.run import INTERRUPTED, note_failure
from rlyard.study.stage.steps import STEPS


class StageError(Exception):
    """The message names the stage and the cause."""


class Runner:
    def __init__(self, config: Mapping[str, Any], *, is_main: bool, is_dry: bool) -> None:
        """A cluster's jobs parse the workflow too, each in a process that is not the main one."""
        jobs_per_gpu = config.get("jobs_per_gpu")
        if jobs_per_gpu is not None and (type(jobs_per_gpu) is not int or jobs_per_gpu < 1):
            raise InputError(f"jobs_per_gpu: should be a whole number from 1, not {jobs_per_gpu!r}")
        # Planning loads many objects that live to the end, and collecting among them is slow.
        gc.disable()
        self.gpus = GpuPool(visible_gpus() if is_main else [], jobs_per_gpu)
        self._assigns_gpus = is_main  # a cluster does that itself
        self._is_live, self._has_reported = is_main and not is_dry, False
        self._held = ExitStack()
        atexit.register(self._held.close)

        params = read_params()
        if is_main:
            self._open(is_dry)
            add_assets(list(params))
        else:
            self._held.enter_context(working_as_a_job())
        self._launcher = Launcher(forks=is_main)
        self._held.callback(self._launcher.close)
        self._specs = check_outline(params) if is_main else Specs(params)
        if is_main:
            self._check_methods()
            write_stage_files(self._specs)
        self._loading = threading.Lock()
        self._loaded: Repository | None = None
        if is_main:
            self.stages = self._recall_or_plan()
        else:
            self.stages = plan_study(self._repository, self._specs, set())
        self._planned = {stage.address: stage for stage in self.stages}
        gc.freeze()
        gc.enable()

    def run(self, address: str, force: bool) -> None:
        """Restores the stage's outputs or runs its command, and records them with DVC."""
        stage = self._planned[address]
        try:
            housekeeping.protect_outputs(self._repository, [address])
            if not self._repository.restore(address, force):
                try:
                    self._execute(stage)
                except StageError:
                    self._repository.clear(address)  # half a result could pass for a whole one
                    raise
            self._repository.record(address)
        except OSError as error:
            self._note_failure(stage, f"cannot be stored: {error}")
            raise StageError(f"[{stage.title}] cannot be stored: {error}") from None

    def note_force(self, stage: PlannedStage, asked: bool) -> bool:
        """Whether the stage is to run whatever the cache holds. The main process decides."""
        note = Path(stage.marker).with_name(f"{stage.rule}.forced")
        if self._is_live:
            note.unlink(missing_ok=True)
            if asked:
                note.parent.mkdir(exist_ok=True)
                note.touch()
        return note.exists()

    def report_failures(self, lost: Collection[str]) -> None:
        """Keeps the reports of an earlier run from passing for this one's.

        `lost` are the rules whose jobs failed on a cluster, perhaps before any of our code ran.
        """
        if not self._is_live or self._has_reported:
            return
        for stage in self.stages:
            if stage.rule in lost:
                self._note_failure(stage, "the cluster refused, cancelled or lost its job")
        if any(FAILURES.glob("*")):
            self._has_reported = True
            with suppress(InputError, OSError):
                write_partial_report(self._specs)

    @property
    def _repository(self) -> Repository:
        """Loads DVC's stages on first use. Jobs are threads."""
        with self._loading:
            self._loaded = self._loaded or Repository()
            return self._loaded

    def _open(self, is_dry: bool) -> None:
        if DECIDING in os.environ:
            end_with(int(os.environ[DECIDING]))
        housekeeping.prepare_study()
        warn_of_a_copy()
        if is_dry:
            with suppress(InputError), holding_the_study():  # only to mend, if no run is live
                pass
        else:
            self._held.enter_context(holding_the_study())
            admit_jobs()
            shutil.rmtree(FAILURES, ignore_errors=True)

    def _check_methods(self) -> None:
        """In a stage's process, where the libraries that it loads serve the stages too."""
        keys, lines = unchecked(self._specs), list[bytes]()
        if keys and package_folder() != INSTALLED:
            # A copy of the package may have no such step. Its stages refuse all but an overlap.
            for name in self._specs.params:
                refuse_overlap(self._specs.family(name))
            return
        libraries = sorted({name for key in keys for name in self._specs.of(key).code.libraries})
        environment = {SCHEDULED: str(os.getpid())}
        if keys and self._launcher.run(
            [*LAUNCHER, "check"], ".", environment, libraries, lines.append
        ):
            output = b"".join(lines).decode(errors="replace").replace("[check] ", "")
            raise InputError(output.strip() or "the check of params.yaml was killed")

    def _recall_or_plan(self) -> list[PlannedStage]:
        state = state_of_study(self._specs)
        if recalled := recall_plan(state):
            return recalled
        stages = self._plan()
        is_at_rest = self._is_live and not any(stage.stale for stage in stages)
        if state and is_at_rest and state == state_of_study(self._specs):  # nothing was mended
            remember_plan(state, stages)
        return stages

    def _plan(self) -> list[PlannedStage]:
        repository, specs = self._repository, self._specs
        resolve = resolve_address(repository)
        if self._is_live:
            if resolve:
                write_specs(specs)
            housekeeping.clear_unwanted(repository, specs)
        changed = changed_stages(repository, specs)
        if self._is_live:
            for address in repository.stages.keys() - changed:
                repository.refill_cache(address)
            if resolve in changed:
                repository.record(resolve)
        stages = plan_study(repository, specs, changed)
        for stage in stages:
            if stage.stale:
                Path(stage.marker).parent.mkdir(parents=True, exist_ok=True)
                # New content, because Snakemake ignores a newer input whose checksum is the same.
                Path(stage.marker).write_text(str(time.time_ns()))
        return stages

    def _execute(self, stage: PlannedStage) -> None:
        is_step = bool(stage.arguments) and stage.arguments[0] in STEPS
        libraries = self._specs.of(spec_key(stage.arguments)).code.libraries if is_step else []
        Path(stage.log).write_bytes(b"")
        with self.gpus.lend(stage.gpu) as gpu, Path(stage.log).open("ab", buffering=0) as log:
            environment = {SCHEDULED: str(os.getpid())}
            if self._assigns_gpus or not stage.gpu:
                environment["CUDA_VISIBLE_DEVICES"] = gpu

            def read(line: bytes) -> None:
                sys.stderr.buffer.write(line)
                sys.stderr.flush()
                log.write(line)

            code = self._launcher.run(stage.command, stage.folder, environment, libraries, read)
        if code:
            ending = f"was killed by signal {-code}" if code < 0 else f"failed with code {code}"
            if code not in (INTERRUPTED, -signal.SIGINT):
                self._note_failure(stage, f"it {ending}; see {stage.log}")
            raise StageError(f"[{stage.title}] {ending}; its log is {stage.log}")

    def _note_failure(self, stage: PlannedStage, cause: str) -> None:
        """Unless the stage has given a better cause."""
        file = failure_file([stage.title])
        with suppress(OSError):
            if not (file.exists() and file.stat().st_size):
                note_failure([stage.title], cause)
