"""What the two adapters use of DVC and Snakemake, none of which is a public interface. To allow a
newer version of either tool, start here."""

import ast
import inspect
from functools import reduce

import pytest
from dvc.repo import Repo
from snakemake import cli
from snakemake.api import Workflow
from snakemake.jobs import Job
from snakemake.settings.types import DAGSettings, OutputSettings, ResourceSettings

from rlyard.study.base.layout import INSTALLED
from rlyard.study.schedule.snakemake_adapter import _LOOKING

ADAPTERS = {tool: f"study/*/{tool}_*.py" for tool in ("dvc", "snakemake")}
IMPORTED = {
    "dvc": {
        *("config.Config", "exceptions.DvcException"),
        *("lock.make_lock", "lock.LockError", "lock.LockNoop", "repo.Repo"),
        *("schema.COMPILED_LOCKFILE_SCHEMA", "stage.cache.RunCacheNotFoundError"),
        *("stage.serialize.to_lockfile", "utils.serialize.dumps_yaml"),
        *("utils.serialize.loads_yaml", "utils.serialize.LOADERS", "parsing.interpolate"),
    },
    "snakemake": {"exceptions.WorkflowError", "io.flag", "jobs.Job"},
}
DVC_ATTRIBUTES = {
    "repo": "lock root_dir index.graph cache.local.check cache.local_cache_dir config.edit"
    " stage_cache.restore stage_cache.save",
    "stage": "addressing always_changed changed_stage checkout cmd commit deps deps_cached frozen"
    " meta name outs path relpath remove_outs save wdir",
    "out": "commit fs_path hash_info.value hash_name is_dir_checksum is_metric is_plot"
    " persist protocol use_cache workspace_status",
    "dep": "fs_path hash_info.value status",
}


def sources(pattern):
    return [ast.parse(file.read_bytes()) for file in INSTALLED.glob(pattern)]


def imported(trees, tool):
    names = []
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return [name.removeprefix(f"{tool}.") for name in names if name.startswith(tool)]


@pytest.mark.parametrize("tool", ADAPTERS)
def test_only_its_adapter_imports_a_tool(tool):
    inside = imported(sources(ADAPTERS[tool]), tool)
    assert set(inside) == IMPORTED[tool]
    assert sorted(imported(sources("**/*.py"), tool)) == sorted(inside)


def test_dvc_has_each_attribute_that_its_adapter_touches(toy):
    toy.write("dvc.yaml", "stages:\n  one: {cmd: x, params: [bandit], outs: [y]}\n")
    with Repo() as repo:
        [stage] = repo.index.graph
        owners = {"repo": repo, "stage": stage, "out": stage.outs[0], "dep": stage.deps[0]}
        for owner, names in DVC_ATTRIBUTES.items():
            for *parents, last in (name.split(".") for name in names.split()):
                assert hasattr(reduce(getattr, parents, owners[owner]), last), (owner, last)

    for node in (node for tree in sources(ADAPTERS["dvc"]) for node in ast.walk(tree)):
        if isinstance(node, ast.Attribute) and not isinstance(node.value, ast.Call):
            owner = ast.unparse(node.value).removeprefix("self._")
            if owner in DVC_ATTRIBUTES and node.attr != "get":  # of an entry in a lock file
                assert node.attr in {name.split(".")[0] for name in DVC_ATTRIBUTES[owner].split()}


def test_snakemake_has_each_attribute_that_its_adapter_touches():
    from snakemake.scheduling.job_scheduler import JobRateLimiter, JobScheduler

    on_the_workflow = {*dir(Workflow), *Workflow.__dataclass_fields__}
    assert on_the_workflow >= {
        *("dag_settings", "is_main_process", "non_local_exec", "output_settings"),
        *("register_resource", "resource_settings", "scheduler"),
    }
    assert {"forceall", "forcerun", "forcetargets", "targets"} <= {
        *DAGSettings.__dataclass_fields__
    }
    assert all(map(inspect.iscoroutinefunction, (Job.remove_existing_output, Job.cleanup)))
    assert "args" in inspect.signature(cli.args_to_api).parameters
    assert set(_LOOKING) <= set(vars(cli.parse_args([])[1]))
    assert "dryrun" in OutputSettings.__dataclass_fields__
    assert hasattr(ResourceSettings, "_parsed_default_resources")
    assert "self.failed.add(job)" in inspect.getsource(JobScheduler)
    assert "self.job_rate_limiter =" in inspect.getsource(JobScheduler)
    assert all(
        f"self.{name}" in inspect.getsource(JobRateLimiter) for name in ("max_jobs", "timespan")
    )


def test_a_stage_loads_neither_tool(toy):
    toy.run("sh", "workflow/stage", "resolve")
    command = ("sh", "workflow/stage", "generate", "bandit", "train")
    lines = toy.run(*command, fresh=True, PYTHONPROFILEIMPORTTIME="1").splitlines()
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}
    assert "numpy" in loaded and not [name for name in loaded if name.startswith(tuple(ADAPTERS))]
