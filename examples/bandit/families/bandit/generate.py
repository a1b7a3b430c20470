"""A machine is a row of mean payouts. Later arms tend to pay more."""

import numpy as np

from rlyard.contract import Job

from . import DataSettings


def generate(settings: DataSettings, job: Job) -> None:
    generator = np.random.default_rng(list(job.name.encode()))  # each split has its own stream
    for name in ("machines", "validation") if job.name == "train" else ("machines",):
        machines = np.linspace(0, 1, 4) + generator.normal(0, 0.1, (settings.machines, 4))
        np.save(job.out / f"{name}.npy", machines)
