"""Estimates the hours for which the `paper` preset's neural agents train, for one seed.

    OMP_NUM_THREADS=1 python benchmarks/paper_hours.py [FAMILY...]

It takes a GPU if there is one. Each training loop runs briefly, and its time a step is multiplied
by its steps. Validation is not counted.
"""

import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import torch

from rlyard.study.commands.init import init_study
from rlyard.study.params.blocks import family_params, read_params
from rlyard.study.work.jobs import StageJob, TrainingJob

FAMILIES = ("hls", "graph", "tsp", "bbo", "control", "transfer")
ON_GPU = torch.cuda.is_available()
CLOCK, SECONDS_A_LOOP = (time.perf_counter, 4) if ON_GPU else (time.process_time, 0.4)
# A CPU's time is in proportion to these, so there a step is timed at one part in so many.
PARTS = {} if ON_GPU else {"tsp": ("batch_size", 16), "bbo": ("budget", 18)}
# Few instances, no proofs, and no idle start before the first update.
FEW = {"count": 13, "graphs": 24, "episodes": 1, "proof_work": 0}


class TimedJob(TrainingJob):
    hours = 0.0

    def resumable(self, count, state, label=""):
        ends = []  # the first step loads kernels and may validate, so it is not timed
        for step in range(count):
            yield step
            ends.append(CLOCK())
            if ends[-1] - ends[0] > SECONDS_A_LOOP:
                break
        pace = (ends[-1] - ends[0]) / max(1, len(ends) - 1)
        self.hours += pace * count / 3600


def changed(value, changes, key=None):
    if isinstance(value, dict):
        return {name: changed(part, changes, name) for name, part in value.items()}
    if isinstance(value, list):
        return [changed(item, changes) for item in value]
    return changes[key](value) if key in changes else value


def measure(family):
    params, (divided, parts) = read_params()[family], PARTS.get(family, ("", 1))
    few = {key: lambda value, most=most: min(value, most) for key, most in FEW.items()}
    typed = family_params({family: params}, family)  # so that defaults are changed too
    agents = {name: typed.method("agents", name)[1].model_dump() for name in params["agents"]}
    params = params | {"agents": agents, "data": changed(params["data"], few)}
    params = changed(params, {divided: lambda value: value // parts, "warm_up": lambda _: 4})
    block, data = family_params({family: params}, family), Path(family, "train")
    data.mkdir(parents=True)
    block.family.module("generate").generate(block.data("train"), StageJob(name="train", out=data))
    for name in block.outline.agents:
        module, settings = block.method("agents", name)
        if settings.kind not in block.family.description.cpu_only:
            job = TimedJob(name=name, out=Path(family, name), seed=0, data={"generated": data})
            module.train(settings, job)
            print(f"{family} {name}: {parts * job.hours:.2g} hours on {job.device}", flush=True)


if __name__ == "__main__":
    families = sys.argv[1:] or FAMILIES
    with tempfile.TemporaryDirectory() as folder:
        init_study(Path(folder), "paper", families)
        with chdir(folder):
            for family in families:
                measure(family)
