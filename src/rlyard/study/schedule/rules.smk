"""One rule for each DVC stage, and one target for each family."""

from rlyard.study.schedule.snakemake_adapter import Scheduling

scheduling = Scheduling(workflow, config)
stages = scheduling.runner.stages


onstart:
    scheduling.start()


onerror:
    scheduling.report_failures()


for stage in stages:

    rule:
        name:
            stage.rule
        input:
            # ancient() on a stale stage's inputs would hide it behind a parent that reruns.
            [*stage.inputs, stage.marker] if stage.stale else ancient(stage.inputs),
        output:
            scheduling.outputs(stage),
        log:
            stage.log,
        priority: stage.priority
        threads: stage.threads
        resources:
            mem_mb=stage.megabytes,
            runtime=stage.minutes,
            **scheduling.gpu_needs(stage),
        message:
            stage.title
        params:
            # The block below runs after this loop has ended, so it cannot name `stage`.
            address=stage.address,
            force=scheduling.is_forced(stage),
        run:
            scheduling.run(params.address, params.force)


for family in sorted({stage.family for stage in stages if stage.family}):

    rule:
        name:
            family
        localrule: True
        input:
            [path for stage in stages if stage.family == family for path in stage.outputs],
