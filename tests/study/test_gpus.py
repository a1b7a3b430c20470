from contextlib import ExitStack

import pytest

from rlyard.study.schedule.gpus import GpuPool, visible_gpus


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
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU-a; echo GPU-b\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert visible_gpus() == ["GPU-a", "GPU-b"]


def test_jobs_are_spread_over_the_gpus_and_cpu_jobs_never_wait():
    pool = GpuPool(["a", "b"], jobs_per_gpu=2)
    with ExitStack() as jobs:
        lent = [jobs.enter_context(pool.lend(wanted)) for wanted in [True] * 4 + [False]]
    assert lent == ["a", "b", "a", "b", ""]
    with GpuPool([], 1).lend(True) as device:
        assert device == ""
