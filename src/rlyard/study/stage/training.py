"""Runs an agent's `train`, and stores what it returns."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from rlyard.study.stage.checkpoints import Checkpoints
from rlyard.study.stage.jobs import TrainingJob
from rlyard.study.stage.layout import WEIGHTS
from rlyard.study.stage.provenance import provenance, versions


def run_training(
    family: str,
    agent: str,
    module: ModuleType,
    settings: Any,
    seed: int,
    data: Mapping[str, Path],
    out: Path,
    inputs: str,
) -> list[str]:
    """`inputs` is a hash of the stage's spec and data. Returns the names of the curves."""
    from rlyard.learn.weights import load_weights, save_weights

    job = TrainingJob(
        name=agent,
        out=out,
        seed=seed,
        data=data,
        initial_weights=(
            load_weights(Path(settings.init_from), family)[0] if settings.init_from else None
        ),
        checkpoints=Checkpoints(out, f"{inputs} {versions()}"),
    )
    weights = module.train(settings, job)
    cpu, wall = job.seconds()
    description = {"family": family, "seed": seed, "settings": settings.model_dump()}
    save_weights(out / WEIGHTS, weights, description)
    timings = {"cpu_seconds": round(cpu, 3), "wall_seconds": round(wall, 3)}
    text = json.dumps(timings | provenance(job.device_used), indent=1)
    (out / "timings.json").write_text(text + "\n")
    logging.getLogger("rlyard").info(job.status or "recorded no curve")
    return job.curve_names()
