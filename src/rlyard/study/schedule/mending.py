"""Puts a study right after a fault. A stage, which imports no DVC, starts this as a process:

python -m rlyard.study.schedule.mending locks PID | files [RUNNING_STAGE] | report
"""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress

from rlyard.contract import InputError
from rlyard.files.output import write_file
from rlyard.study.base.exclusion import SCHEDULED, is_alive
from rlyard.study.base.layout import LAUNCHER, UNFINISHED, failure_file
from rlyard.study.params.blocks import read_params
from rlyard.study.params.specs import Specs
from rlyard.study.schedule.dvc_locks import holding_the_study
from rlyard.study.schedule.dvc_repository import Repository
from rlyard.study.schedule.housekeeping import clear_unwanted, protect_outputs
from rlyard.study.schedule.plan import changed_stages, plan_study


def write_partial_report(specs: Specs) -> None:
    """Replaces the reports with ones of what is finished, if some stage has failed."""
    repository = Repository()
    stale = [s for s in plan_study(repository, specs, changed_stages(repository, specs)) if s.stale]
    causes = {stage.title: failure_file([stage.title]) for stage in stale}
    unfinished = {
        t: file.read_text("utf-8") if file.exists() else None for t, file in causes.items()
    }
    if "report" in unfinished and any(unfinished.values()):
        failed = {stage.family for stage in stale if unfinished[stage.title]}
        titles = {"report", *(f"figures {family}" for family in failed)}
        redrawn = [stage.address for stage in stale if stage.title in titles]
        protect_outputs(repository, redrawn)
        for address in redrawn:
            repository.clear(address)  # they may be links into the cache
        write_file(UNFINISHED, json.dumps(dict(sorted(unfinished.items()))))
        subprocess.run([*LAUNCHER, "salvage"], env=os.environ | {SCHEDULED: str(os.getpid())})


def _mend_files(specs: Specs, running: list[str]) -> None:
    """Does before `dvc repro` what Snakemake's jobs do for themselves."""
    repository = Repository()
    for address in repository.intact():
        repository.refill_cache(address)
    clear_unwanted(repository, specs)
    ours = (stage for stage in plan_study(repository, specs, set()) if stage.arguments)
    protect_outputs(repository, [stage.address for stage in ours if stage.title not in running])


def _mend_locks_after(pid: int) -> None:
    while is_alive(pid):
        time.sleep(0.05)
    with suppress(InputError, OSError), holding_the_study():  # a new run would own the files
        pass


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["locks", pid]:
            _mend_locks_after(int(pid))
        case ["files", *running]:
            _mend_files(Specs(read_params()), running)
        case ["report"]:
            with suppress(InputError):
                write_partial_report(Specs(read_params()))
