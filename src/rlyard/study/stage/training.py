"""Runs an agent's `train`, and stores what it returns."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from rlyard.contract import MethodError, Weights
from rlyard.study.stage.checkpoints import Checkpoints
from rlyard.study.stage.jobs import TrainingJob
from rlyard.study.stage.layout import WEIGHTS
from rlyard.study.stage.provenance import provenance, versions
from rlyard.study.stage.randomness import seed_global_generators


def run_training(
    family: str,
    agent: str,
    module: ModuleType,
    settings: Any,
    seed: int,
    data: Mapping[str, Path],
    out: Path,
    inputs: str | None,
    may_take_gpu: bool = True,
) -> list[str]:
    """`inputs` is a hash of the stage's spec and data; with none, no checkpoint is kept. Returns
    the names of the curves."""
    from rlyard.learn.weights import load_weights, save_weights

    job = TrainingJob(
        name=agent,
        out=out,
        seed=seed,
        data=data,
        may_take_gpu=may_take_gpu,
        initial_weights=(
            load_weights(Path(settings.init_from), family)[0] if settings.init_from else None
        ),
        checkpoints=Checkpoints(out, f"{inputs} {versions()}") if inputs else None,
    )
    seed_global_generators(seed)
    weights = _as_arrays(agent, module.train(settings, job))
    cpu, wall = job.seconds()
    description = {"family": family, "seed": seed, "settings": settings.model_dump(mode="json")}
    save_weights(out / WEIGHTS, weights, description)
    timings = {"cpu_seconds": round(cpu, 3), "wall_seconds": round(wall, 3)}
    moves = {"earlier_device": job.earlier_device} if job.earlier_device else {}
    text = json.dumps(timings | provenance(job.device_used) | moves, indent=1)
    (out / "timings.json").write_text(text + "\n")
    logging.getLogger("rlyard").info(job.status or "recorded no curve")
    return job.curve_names()


def _as_arrays(agent: str, returned: Any) -> Weights:
    """So that `train` may return a torch module's state_dict as it is."""
    rule = f"{agent}: `train` should return arrays or tensors by name"
    if not isinstance(returned, Mapping):
        raise MethodError(f"{rule}, not a {type(returned).__name__}")
    weights = {}
    for name, value in returned.items():
        if hasattr(value, "detach"):
            is_foreign = "bfloat" in str(value.dtype)  # NumPy has no such type
            value = (value.float() if is_foreign else value).detach().cpu().numpy()
        weights[name] = np.asarray(value)
        if not isinstance(name, str) or weights[name].dtype.kind not in "biufc":
            raise MethodError(f"{rule}, but {name!r} is a {type(value).__name__}")
    return weights
