"""All that touches Snakemake's internals. tests/study/test_adapters.py names each attribute."""

import sys
from collections.abc import Callable, Mapping
from typing import Any

from snakemake.exceptions import WorkflowError

from rlyard.contract import InputError
from rlyard.study.schedule.gpus import cluster_has_gpus
from rlyard.study.schedule.plan import PlannedStage
from rlyard.study.schedule.runner import Runner, StageError


class Scheduling:
    """The functions that this hands out are called late: what they read is unset while parsing."""

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self._workflow = workflow
        try:
            self.runner = Runner(
                config, is_main=workflow.is_main_process, is_dry=workflow.output_settings.dryrun
            )
        except InputError as error:
            print(f"rlyard: {error}", file=sys.stderr)
            sys.exit(2)
        workflow.register_resource("gpu_slots", self.runner.gpus.slots)

    def lift_rate_limit(self) -> None:
        """While Snakemake limits the rate of jobs, each finished one leaves a timer that schedules
        again every second, which soon fills a core. A limit other than its default is kept."""
        limiter = self._workflow.scheduler.job_rate_limiter
        if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
            self._workflow.scheduler.job_rate_limiter = None

    def gpu_needs(self, stage: PlannedStage) -> dict[str, Callable[[Any], int | None]]:
        workflow, slots = self._workflow, self.runner.gpus.slots

        def on_this_machine(wildcards: Any) -> int:
            return int(stage.gpu and slots > 0 and not workflow.non_local_exec)

        def on_the_cluster(wildcards: Any) -> int | None:
            return 1 if stage.gpu and workflow.non_local_exec and cluster_has_gpus() else None

        return {"gpu_slots": on_this_machine, "gpu": on_the_cluster}

    def is_forced(self, stage: PlannedStage) -> Callable[[Any], bool]:
        """By -F, -f or -R. A cluster's job cannot see those flags, so it is left a file."""

        def ask(wildcards: Any) -> bool:
            settings = self._workflow.dag_settings
            named = {*settings.forcerun, *(settings.targets if settings.forcetargets else ())}
            asked = {stage.rule, *stage.outputs} & {str(name) for name in named}
            return self.runner.note_force(stage, bool(settings.forceall or asked))

        return ask

    def run(self, address: str, force: bool) -> None:
        try:
            self.runner.run(address, force)
        except StageError as error:
            raise WorkflowError(str(error)) from None
