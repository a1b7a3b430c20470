"""job.resumable with torch's own modules, optimisers and schedulers."""

import random
from collections import deque
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn, optim
from torch.optim import lr_scheduler, swa_utils

from rlyard.study.work.checkpoints import Checkpoints
from rlyard.study.work.jobs import TrainingJob
from rlyard.study.work.randomness import seed_global_generators

pytestmark = pytest.mark.slow
OPTIMISERS = [
    kind
    for kind in vars(optim).values()
    if isinstance(kind, type) and issubclass(kind, optim.Optimizer) and kind is not optim.Optimizer
]
SCHEDULERS = {
    "lambda": lambda o: lr_scheduler.LambdaLR(o, lambda step: 0.8**step),
    "milestones": lambda o: lr_scheduler.MultiStepLR(o, [2, 6]),
    "one cycle": lambda o: lr_scheduler.OneCycleLR(o, 0.1, total_steps=20),
    "cyclic": lambda o: lr_scheduler.CyclicLR(o, 0.01, 0.1, 2),
    "restarts": lambda o: lr_scheduler.CosineAnnealingWarmRestarts(o, 3),
    "plateau": lambda o: lr_scheduler.ReduceLROnPlateau(o, patience=0),
    "averaging": lambda o: swa_utils.SWALR(o, 0.05),
    "sequence": lambda o: lr_scheduler.SequentialLR(
        o, [lr_scheduler.LinearLR(o), lr_scheduler.ExponentialLR(o, 0.5)], [6]
    ),
}


class Counting(nn.Module):
    calls = 0

    def forward(self, x):
        self.calls += 1
        return x * (1 + self.calls / 10)

    def get_extra_state(self):
        return {"calls": self.calls}

    def set_extra_state(self, state):
        self.calls = state["calls"]


def train(make_optimiser, make_scheduler, stop=None, dtype=torch.float32):
    seed_global_generators(0)
    job = TrainingJob(
        name="x", out=Path("out"), seed=0, data={}, checkpoints=Checkpoints(Path("run"), "key")
    )
    layers = [nn.Embedding(5, 4, sparse=make_optimiser is optim.SparseAdam), nn.LazyLinear(4)]
    network = nn.Sequential(*layers, nn.BatchNorm1d(4), nn.Dropout(), Counting()).to(dtype)
    optimiser = make_optimiser([network[0].weight], lr=0.01)
    scheduler, recent, losses = make_scheduler(optimiser), deque(maxlen=3), []

    def closure():
        loss = network(torch.randint(5, (6,))).square().mean() * random.random() * np.random.rand()
        loss.backward()
        return loss

    for step in job.resumable(9, [network, optimiser, scheduler, recent, losses]):
        if step == stop:
            raise KeyboardInterrupt
        recent.append(closure().item())
        if step % 2:  # gradients add up over two steps
            optimiser.step(closure)
            optimiser.zero_grad()
            is_plateau = isinstance(scheduler, lr_scheduler.ReduceLROnPlateau)
            scheduler.step(*[step] * is_plateau)
        network.train(step != 4)
        losses.append(sum(recent))
    return losses, repr(network.state_dict()), optimiser.param_groups[0]["lr"]


@pytest.mark.parametrize(
    ("optimiser", "scheduler", "dtype"),
    [
        *((kind, "milestones", torch.float32) for kind in OPTIMISERS),
        *((optim.AdamW, name, torch.float32) for name in SCHEDULERS),
        (optim.Adam, "lambda", torch.bfloat16),
    ],
)
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, monkeypatch, optimiser, scheduler, dtype):
    monkeypatch.chdir(tmp_path)
    unbroken = train(optimiser, SCHEDULERS[scheduler], dtype=dtype)
    monkeypatch.setenv("RLYARD_CHECKPOINT_SECONDS", "0")
    with pytest.raises(KeyboardInterrupt):
        train(optimiser, SCHEDULERS[scheduler], stop=5, dtype=dtype)
    assert train(optimiser, SCHEDULERS[scheduler], stop=0, dtype=dtype) == unbroken
