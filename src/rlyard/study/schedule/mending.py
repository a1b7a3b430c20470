"""Puts a study right after a fault. A stage, which imports no DVC, starts this as a process:

python -m rlyard.study.schedule.mending locks PID | cache | report
"""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress

from rlyard.contract import InputError
from rlyard.study.base.exclusion import SCHEDULED, is_alive
from rlyard.study.base.layout import LAUNCHER, UNFINISHED, failure_file
from rlyard.study.params.blocks import read_params
from rlyard.study.params.specs import Specs
from rlyard.study.schedule.dvc_locks import holding_the_study
from rlyard.study.schedule.dvc_repository import Repository
from rlyard.study.schedule.plan import changed_stages, plan_study


def write_partial_report(specs: Specs) -> None:
    repository, unfinished = Repository(), {}
    for stage in plan_study(repository, specs, changed_stages(repository, specs)):
        if stage.stale:
            cause = failure_file([stage.title])
            unfinished[stage.title] = cause.read_text("utf-8") if cause.exists() else None
    if "report" in unfinished and any(unfinished.values()):
        UNFINISHED.write_text(json.dumps(dict(sorted(unfinished.items()))))
        subprocess.run([*LAUNCHER, "salvage"], env=os.environ | {SCHEDULED: str(os.getpid())})


def _mend_cache() -> None:
    """Prints the outputs that were copies of damaged entries."""
    repository = Repository()
    for path in repository.drop_damaged():
        print(path)
    for address in repository.intact():
        repository.refill_cache(address)


def _mend_locks_after(pid: int) -> None:
    while is_alive(pid):
        time.sleep(0.05)
    with suppress(InputError, OSError), holding_the_study():  # a new run would own the files
        pass


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["locks", pid]:
            _mend_locks_after(int(pid))
        case ["cache"]:
            _mend_cache()
        case ["report"]:
            with suppress(InputError):
                write_partial_report(Specs(read_params()))
