"""Estimates the hours that the `paper` preset's neural agents take, for one seed on this device.

    python benchmarks/paper_hours.py [FAMILY...]

Each training loop runs at its full size for a few seconds, and its time a step is multiplied by
its steps. Scoring runs on a part of the test split. Validation during training is not counted.
"""

import os
import sys
import tempfile
import time
from contextlib import chdir
from copy import deepcopy
from pathlib import Path

from rlyard.study.init import init_study
from rlyard.study.stage.jobs import ScoringJob, StageJob, TrainingJob
from rlyard.study.stage.methods import score_agent
from rlyard.study.stage.params import family_params, read_params
from rlyard.study.stage.randomness import seed_global_generators

SECONDS_A_LOOP = 4
UNTIMED_STEPS = 2  # which load kernels, and may validate
SHARES = {
    "tsp": 40,
    "bbo": 10,
    "hls": 50,
    "control": 50,
    "transfer": 1,
    "graph": 10,
}  # 1 in so many


class TimedJob(TrainingJob):
    hours = 0.0

    def resumable(self, count, state, label=""):
        ends = []
        for step in range(count):
            yield step
            ends.append(time.perf_counter())
            if len(ends) > UNTIMED_STEPS and ends[-1] - ends[UNTIMED_STEPS - 1] > SECONDS_A_LOOP:
                break
        if len(ends) > UNTIMED_STEPS:
            pace = (ends[-1] - ends[UNTIMED_STEPS - 1]) / (len(ends) - UNTIMED_STEPS)
            self.hours += pace * count / 3600
            print(f"  {self.name} {label}: {count} steps of {1000 * pace:.3g} ms", flush=True)


def cut(value, share, key=None):
    """Fewer instances and runs, no proofs, and no idle start before the first update."""
    if isinstance(value, dict):
        return {name: cut(part, share, name) for name, part in value.items()}
    if isinstance(value, list):
        return [cut(item, share) for item in value]
    if key in ("count", "graphs", "episodes", "runs"):
        return max(1, value // share)
    return {"proof_work": 0, "warm_up": 32}.get(key, value)


def measure(family):
    params, share = deepcopy(read_params()[family]), SHARES[family]
    params["data"], params["agents"] = cut(params["data"], share), cut(params["agents"], 1)
    params["evaluation"] = cut(params["evaluation"], share)
    block = family_params({family: params}, family)
    data = {split: {"generated": Path(family, split)} for split in ("train", "test")}
    for split, folders in data.items():
        folders["generated"].mkdir(parents=True)
        job = StageJob(name=split, out=folders["generated"])
        block.family.module("generate").generate(block.data(split), job)
    for name in block.outline.agents:
        module, settings = block.method("agents", name)
        if settings.kind in block.family.description.cpu_only:
            continue
        common = {"name": name, "out": Path(family, name), "seed": 0}
        seed_global_generators(0)
        weights = module.train(settings, training := TimedJob(**common, data=data["train"]))
        scoring = ScoringJob(**common, data=data["test"], evaluation=block.evaluation())
        started = time.perf_counter()
        score_agent(block, module, settings, weights, scoring)
        hours = (time.perf_counter() - started) * share / 3600
        print(f"{family} {name} on {training.device}: trains {training.hours:.3g} h,", end=" ")
        print(f"scores {hours:.2g} h", flush=True)


if __name__ == "__main__":
    os.environ |= {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}  # as in a stage
    families = sys.argv[1:] or list(SHARES)
    with tempfile.TemporaryDirectory() as folder:
        init_study(Path(folder), "paper", families)
        with chdir(folder):
            for family in families:
                measure(family)
