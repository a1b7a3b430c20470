"""One rule for each DVC stage, and one target for each family."""

import sys
from pathlib import Path

from rlyard.contract import InputError
from rlyard.study.gpus import cluster_has_gpus
from rlyard.study.runner import Runner, StageError
from snakemake.exceptions import WorkflowError

try:
    runner = Runner(
        config, is_main=workflow.is_main_process, is_dry=workflow.output_settings.dryrun
    )
except InputError as error:
    print(f"rlyard: {error}", file=sys.stderr)
    sys.exit(2)
workflow.register_resource("gpu_slots", runner.gpus.slots)


onstart:
    # While Snakemake limits the rate of jobs, each finished one leaves a timer that schedules
    # again every second, which soon fills a core. A limit other than its default is kept.
    limiter = workflow.scheduler.job_rate_limiter
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


# The functions below are called late: what they read is unset while the workflow is parsed.
def gpu_needs(stage):
    def on_this_machine(wildcards):
        return int(stage.gpu and runner.gpus.slots > 0 and not workflow.non_local_exec)

    def on_the_cluster(wildcards):
        return 1 if stage.gpu and workflow.non_local_exec and cluster_has_gpus() else None

    return {"gpu_slots": on_this_machine, "gpu": on_the_cluster}


def is_forced(stage):
    """By -F, -f or -R. A cluster's job cannot see those flags, so it is left a file."""

    def ask(wildcards):
        settings = workflow.dag_settings
        named = {*settings.forcerun, *(settings.targets if settings.forcetargets else ())}
        asked = {stage.rule, *stage.outputs} & {str(name) for name in named}
        return runner.note_force(stage, bool(settings.forceall or asked))

    return ask


for stage in runner.stages:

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
        threads: stage.threads
        resources:
            mem_mb=stage.megabytes,
            runtime=stage.minutes,
            **gpu_needs(stage),
        message:
            stage.title
        params:
            # The block below runs after this loop has ended, so it cannot name `stage`.
            address=stage.address,
            force=is_forced(stage),
        run:
            try:
                runner.run(params.address, params.force)
            except StageError as error:
                raise WorkflowError(str(error)) from None


for family in sorted({stage.family for stage in runner.stages if stage.family}):

    rule:
        name:
            family
        localrule: True
        input:
            [path for stage in runner.stages if stage.family == family for path in stage.outputs],
