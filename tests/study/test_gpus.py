import shutil
import sys
import time
from contextlib import ExitStack
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from studies import CHECKOUT

from rlyard.contract import InputError
from rlyard.scoring import Stopwatch
from rlyard.study.base.exclusion import admit_jobs, lock_study, working_as_a_job
from rlyard.study.code import libraries
from rlyard.study.params.blocks import read_params
from rlyard.study.params.specs import Specs
from rlyard.study.schedule import gpus
from rlyard.study.schedule.gpus import GpuPool, gpu_partition, visible_gpus
from rlyard.study.work import devices

LISTING = """GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-5d5b-a)
  MIG 3g.20gb     Device  0: (UUID: MIG-c6d4-a)
  MIG 3g.20gb     Device  1: (UUID: MIG-c6d4-b)
GPU 1: NVIDIA A100-SXM4-40GB (UUID: GPU-5d5b-b)
"""


@pytest.mark.parametrize(
    ("named", "ids"), [("", []), ("-1", []), ("2, 0", ["2", "0"]), ("GPU-a1,-1,3", ["GPU-a1"])]
)
def test_cuda_visible_devices_is_read_as_cuda_reads_it(monkeypatch, named, ids):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", named)
    assert visible_gpus() == ids


def test_without_it_the_driver_is_asked(monkeypatch, tmp_path):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert visible_gpus() == []
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{LISTING}'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert visible_gpus() == ["MIG-c6d4-a", "MIG-c6d4-b", "GPU-5d5b-b"]


def test_jobs_are_spread_over_the_gpus_and_cpu_jobs_never_wait():
    pool = GpuPool(["a", "b"], jobs_per_gpu=2)
    with ExitStack() as jobs:
        lent = [jobs.enter_context(pool.lend(wanted)) for wanted in ["card"] * 4 + [None]]
    assert lent == ["a", "b", "a", "b", ""]
    with GpuPool([], 1).lend("card") as device:
        assert device == ""


def test_small_jobs_share_a_card_and_a_large_one_has_its_own():
    pool = GpuPool(["a", "b"], jobs_per_gpu=None)
    with ExitStack() as jobs:
        lent = [jobs.enter_context(pool.lend(need)) for need in ["card"] + ["share"] * 4]
    assert lent == ["a", "b", "b", "b", "b"]
    assert pool.slots == pool.slots_for("card") + 4 * pool.slots_for("share")


@pytest.fixture
def params(tmp_path, monkeypatch):
    """The default study's, with a torch that has CUDA."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(CHECKOUT / "workflow", "workflow")
    monkeypatch.setattr(devices, "torch_has_cuda", lambda: True)
    return read_params(CHECKOUT / "params.yaml")


def need(params, stage):
    return devices.gpu_need(stage.split(), Specs(params), {})


def test_the_default_study_stays_on_the_cores(params):
    specs = Specs(params)
    assert not [key for key in specs.all_keys() if devices.gpu_need(key, specs, {})]


@pytest.mark.parametrize(
    ("family", "agent", "changes", "expected"),
    [
        ("tsp", "pomo", {"network": {"width": 64, "hidden": 128}}, "share"),
        ("tsp", "pomo", {"network": {"width": 128, "hidden": 512}}, "card"),
        ("tsp", "pomo", {"network": {"width": 512}, "on_gpu": False}, None),
        ("tsp", "pomo", {"on_gpu": True}, "share"),
        ("control", "dqn", {"overrides": {"snake": {"hidden": [512]}}}, "card"),
        ("bbo", "portfolio", {"width": 512}, None),
    ],
)
def test_a_packaged_agent_asks_by_its_widest_layer(params, family, agent, changes, expected):
    params[family]["agents"][agent] |= changes
    assert need(params, f"train {family} {agent} 0") == expected
    assert need(params, f"evaluate {family} {agent} 0") == expected


def test_a_cell_asks_by_its_own_values(params):
    axes = {"rows": ("network.width", [16, 256]), "columns": ("steps", [1])}
    search = {name: {"setting": key, "values": values} for name, (key, values) in axes.items()}
    params["tsp"]["search"] = search | {"agents": ["pomo"], "curve": "loss", "better": "lower"}
    assert [need(params, f"cell tsp pomo {width} 1 0") for width in (16, 256)] == [None, "card"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import numpy", None),
        ("from torch import nn", "card"),
        ("def train():\n    import stable_baselines3", "card"),
        ("from .pomo import train", "card"),
    ],
)
def test_a_users_agent_asks_if_it_imports_torch(params, tmp_path, monkeypatch, code, expected):
    (tmp_path / "agents/tsp").mkdir(parents=True)
    (tmp_path / "agents/tsp/mine.py").write_text(code)
    params["tsp"]["agents"]["mine"] = {"kind": "mine"}
    assert need(params, "train tsp mine 0") == expected
    monkeypatch.setattr(devices, "torch_has_cuda", lambda: False)
    assert need(params, "train tsp mine 0") is None


def test_torchs_build_is_read_rightly():
    import torch

    assert devices.torch_has_cuda() == (torch.version.cuda is not None)


def test_on_gpu_is_in_no_methods_spec_and_is_yes_or_no(params):
    keys = [("train", "tsp", "pomo"), ("evaluate", "tsp", "pomo")]
    before = [Specs(params).of(key).text for key in keys]
    params["tsp"]["agents"]["pomo"]["on_gpu"] = True
    assert [Specs(params).of(key).text for key in keys] == before
    params["tsp"]["agents"]["pomo"]["on_gpu"] = "no"
    with pytest.raises(InputError, match=r"pomo\.on_gpu should be true or false"):
        Specs(params).family("tsp")


def test_nothing_that_asks_cuda_is_loaded_before_a_fork(monkeypatch):
    loaded = []
    monkeypatch.setattr(libraries, "sys", SimpleNamespace(modules={}))
    monkeypatch.setattr(libraries, "gc", Mock())
    monkeypatch.setattr(libraries, "importlib", SimpleNamespace(import_module=loaded.append))
    libraries.preload(["torch.utils.cpp_extension", "torch.cuda.amp", "numba.cuda", "torch.nn"])
    assert set(loaded) == {"torch", "numba", "torch.nn"}


def test_a_gpus_time_includes_its_own_queued_work_and_no_other(monkeypatch):
    gpu = SimpleNamespace(clock=0, queued=100, is_initialized=lambda: True)

    def synchronize():
        gpu.clock += gpu.queued
        gpu.queued = 0

    gpu.synchronize = synchronize
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=gpu))
    monkeypatch.setattr(time, "perf_counter", lambda: gpu.clock)
    with Stopwatch() as watch:
        gpu.queued = 7
    assert watch.seconds == 7


@pytest.mark.parametrize(
    ("listing", "usual", "expected"),
    [
        ("cpu* (null) up\nold gpu:2 down\nbig gpu:a100:4 up", None, "big"),
        ("cpu* (null) up\nbig gpu:4 up\nmine gpu:1 up", "cpu", "big"),
        ("cpu* (null) up\nbig gpu:4 up\nmine gpu:1 up", "mine", "mine"),
        ("big gpu:4 up\nall* (null) up\nall* tmp:9,gpu:1 up", None, "all"),
        ("cpu* (null) up", "cpu", None),
    ],
)
def test_the_partition_has_gpus(monkeypatch, listing, usual, expected):
    monkeypatch.setattr(gpus, "_output", lambda *command: listing)
    monkeypatch.setattr(gpus, "_gpu_partitions", gpus._gpu_partitions.__wrapped__)
    assert gpu_partition(usual) == expected


def test_a_killed_runs_job_keeps_the_study_if_it_works_and_loses_it_if_it_waits(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RLYARD_RUN", "")
    with lock_study():
        admit_jobs()
    with working_as_a_job(), pytest.raises(InputError, match="a cluster job of an earlier run"):
        lock_study()
    with lock_study(), pytest.raises(SystemExit, match="has ended"), working_as_a_job():
        pass
