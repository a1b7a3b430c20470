import logging
from itertools import count

import numpy as np
import pytest
from safetensors.numpy import save_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from rlyard.contract import InputError
from rlyard.learn import weights
from rlyard.study.work import jobs


def test_progress_estimates_the_time_left(tmp_path, monkeypatch, caplog):
    clock = count(step=5)
    monkeypatch.setattr(jobs.time, "monotonic", lambda: next(clock))
    with caplog.at_level(logging.INFO, logger="rlyard"):
        items = list(jobs.StageJob(name="x", out=tmp_path).progress(range(8), "proving"))
    assert items == list(range(8))
    assert caplog.messages[0] == "proving 25% (2/8), about 00:30 left"


def test_metrics_reach_the_file_and_tensorboard_at_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RLYARD_TENSORBOARD", "1")
    job = jobs.TrainingJob(name="x", out=tmp_path / "run", seed=0, data={})
    job.record(7, gap=1.5)
    assert (tmp_path / "run/curve.csv").read_text() == "step,metric,value\n7,gap,1.5\n"
    events = EventAccumulator(str(next(tmp_path.rglob("events.*")).parent)).Reload()
    assert [event.step for event in events.Tensors("gap")] == [7]


def test_a_score_that_is_not_finite_is_refused(tmp_path):
    job = jobs.ScoringJob(name="x", out=tmp_path, seed=0, data={}, evaluation=None)
    with pytest.raises(InputError, match="x/greedy failed on task a: it scored gap = nan"):
        job.record("task", {"a": {"gap": float("nan")}}, cpu_seconds=0, variant="greedy")


def test_weights_round_trip_and_other_files_are_refused(tmp_path, monkeypatch):
    path, arrays = tmp_path / "w", {"a": np.arange(6.0).reshape(2, 3).T, "count": np.array(3)}
    weights.save_weights(path, arrays, {"family": "tsp", "settings": {"steps": 1}})
    loaded, description = weights.load_weights(path, "tsp")
    assert all(np.array_equal(loaded[name], arrays[name]) for name in arrays)
    assert description == {"family": "tsp", "settings": {"steps": 1}, "format": 1}

    with pytest.raises(InputError, match="for the family tsp, not hls"):
        weights.load_weights(path, "hls")
    monkeypatch.setattr(weights, "FORMAT_VERSION", 0)
    with pytest.raises(InputError, match="needs a newer rlyard"):
        weights.load_weights(path, "tsp")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="not a readable weights file"):
        weights.load_weights(path, "tsp")
    save_file({"a": np.zeros(1)}, path)
    with pytest.raises(InputError, match="not saved by rlyard"):
        weights.load_weights(path, "tsp")
