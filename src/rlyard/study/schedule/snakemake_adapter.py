"""All that touches Snakemake's internals. tests/study/test_adapters.py names each attribute."""

import atexit
import sys
import traceback
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from snakemake.exceptions import WorkflowError
from snakemake.io import flag
from snakemake.jobs import Job

from rlyard.contract import InputError
from rlyard.study.schedule.gpus import gpu_partition
from rlyard.study.schedule.plan import PlannedStage
from rlyard.study.schedule.runner import Runner, StageError

_LOOKING = (
    *("dag", "rulegraph", "filegraph", "d3dag", "summary", "detailed_summary", "lint", "unlock"),
    *("list_rules", "list_target_rules", "list_changes", "list_untracked", "list_input_changes"),
    *("list_params_changes", "print_compilation"),
)


class Scheduling:
    """The functions that this hands out are called late: what they read is unset while parsing."""

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self._workflow = workflow
        try:
            is_dry = workflow.output_settings.dryrun or _only_looks()
            self.runner = Runner(config, is_main=workflow.is_main_process, is_dry=is_dry)
        except InputError as error:
            print(f"rlyard: {error}", file=sys.stderr)
            sys.exit(2)
        self._named_partition = config.get("gpu_partition")
        self._failed_on_a_cluster: set[Any] = set()
        atexit.register(self.report_failures)  # Snakemake's `onerror` misses some endings
        workflow.register_resource("gpu_slots", self.runner.gpus.slots)
        _leave_outputs_to_dvc({stage.rule for stage in self.runner.stages})

    def outputs(self, stage: PlannedStage) -> list[Any]:
        """Flags each as a folder or not when Snakemake asks, since a dvc.yaml does not say."""
        return [flag(path, "directory", _IsFolder(path)) for path in stage.outputs]

    def start(self) -> None:
        self._lift_rate_limit()
        if self._workflow.non_local_exec:
            self._failed_on_a_cluster = self._workflow.scheduler.failed  # which it goes on filling

    def report_failures(self) -> None:
        self.runner.report_failures({job.name for job in self._failed_on_a_cluster})

    def _lift_rate_limit(self) -> None:
        """While Snakemake limits the rate of jobs, each finished one leaves a timer that schedules
        again every second, which soon fills a core. A limit other than its default is kept."""
        limiter = self._workflow.scheduler.job_rate_limiter
        if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
            self._workflow.scheduler.job_rate_limiter = None

    def gpu_needs(self, stage: PlannedStage) -> dict[str, Callable[..., int | str | None]]:
        """Gives the resources that ask for a GPU, on this machine or on a cluster."""
        workflow = self._workflow

        def slots(wildcards: Any) -> int:
            return 0 if workflow.non_local_exec else self.runner.gpus.slots_for(stage.gpu)

        def cards(wildcards: Any, **context: Any) -> int | None:
            chosen = partition(wildcards, **context)
            return 1 if chosen and chosen == gpu_partition(chosen) else None

        def partition(wildcards: Any, **context: Any) -> str | None:
            if not workflow.non_local_exec:
                return None
            if self._named_partition:
                return str(self._named_partition)
            # A rule's own resource hides the one under `default-resources`.
            defaults, usual = workflow.resource_settings._parsed_default_resources, None
            if "slurm_partition" in list(defaults):
                usual = str(defaults["slurm_partition"].evaluate(wildcards, **context).value)
            return gpu_partition(usual) or usual

        return {"gpu_slots": slots, "gpu": cards, "slurm_partition": partition} if stage.gpu else {}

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


class _IsFolder(NamedTuple):
    path: str

    def __bool__(self) -> bool:
        return Path(self.path).is_dir()


def _only_looks() -> bool:
    """Tells whether the command runs no job. The workflow is parsed before it is told."""
    frames = (frame for frame, _ in traceback.walk_stack(None))
    callers = [frame for frame in frames if frame.f_code.co_name == "args_to_api"]
    return any(getattr(frame.f_locals["args"], name) for frame in callers for name in _LOOKING)


def _leave_outputs_to_dvc(rules: set[str]) -> None:
    """Stops Snakemake from deleting these rules' outputs before a job and after its failure. It
    would take users' files and `persist` outputs too."""

    def sparing(usual: Callable[..., Awaitable[None]]) -> Callable[..., Awaitable[None]]:
        async def remove(job: Any, *arguments: Any, **options: Any) -> None:
            if job.rule.name not in rules:
                await usual(job, *arguments, **options)

        return remove

    Job.remove_existing_output = sparing(Job.remove_existing_output)
    Job.cleanup = sparing(Job.cleanup)
