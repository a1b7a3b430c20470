"""One rule for each DVC stage, and one target for each family."""

import gc
import sys
from pathlib import Path

from rlyard.contract import InputError
from rlyard.study import housekeeping
from rlyard.study.plan import plan_study
from rlyard.study.stage.check import check_params
from rlyard.study.stage.params import read_params

# Planning loads many objects that live to the end. Collecting among them is a fifth of an idle run.
gc.disable()
try:
    is_live = workflow.is_main_process and not workflow.output_settings.dryrun
    if workflow.is_main_process:
        housekeeping.refresh_links()
    if is_live:
        study_lock = housekeeping.lock_study()
    study_params = read_params()
    check_params(study_params)
    if is_live:
        housekeeping.remove_unnamed_data(study_params)
    stages = plan_study(study_params, find_stale=workflow.is_main_process)
except InputError as error:
    print(f"rlyard: {error}", file=sys.stderr)
    sys.exit(2)
gc.freeze()
gc.enable()


def force_flag(stage):
    """Passes -F, -f and -R on to DVC. These settings are unset while the workflow is parsed."""

    def flag(wildcards):
        settings = workflow.dag_settings
        named = {*settings.forcerun, *(settings.targets if settings.forcetargets else ())}
        asked = {stage.rule, *stage.outputs} & {str(name) for name in named}
        return "--force" if settings.forceall or asked or stage.misrecorded else ""

    return flag


for stage in stages:

    rule:
        name:
            stage.rule
        input:
            # ancient() on a stale stage's inputs would hide it behind a parent that reruns.
            [*stage.inputs, stage.marker] if stage.stale else ancient(stage.inputs),
        output:
            [path if Path(path).suffix else directory(path) for path in stage.outputs],
        log:
            stage.log,
        priority: stage.priority
        message:
            stage.title
        params:
            # A shell string is formatted after this loop has ended, so it cannot name `stage`.
            python=sys.executable,
            address=stage.address,
            force=force_flag(stage),
        shell:
            "RLYARD_LOGGED=1 {params.python:q} -m dvc --wait-for-lock repro --quiet"
            " {params.force} --single-item {params.address:q} 2>&1 | tee {log:q}"


for family in sorted({stage.family for stage in stages if stage.family}):

    rule:
        name:
            family
        input:
            [path for stage in stages if stage.family == family for path in stage.outputs],


onsuccess:
    housekeeping.sort_lock_files()
