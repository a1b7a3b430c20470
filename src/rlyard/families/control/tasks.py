"""A split's tasks, as `generate` has stored them."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from safetensors.numpy import load_file

from rlyard.contract import Training, Weights
from rlyard.families.control.settings import Rules
from rlyard.families.control.tabular.model import Model
from rlyard.files.scripts import run_script
from rlyard.learn.parts import PartedSettings, join_part, split_parts

TASKS, MODELS = "tasks.json", "models.safetensors"
OWN_FILE = "own.py"  # it runs the user's file where that lies, beside what it imports


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str
    rules: Rules
    states: int  # 0 if they cannot be counted
    actions: int
    limit: int
    seeds: list[int]  # of the episodes that validate or test
    model: Model | None = None


def load_tasks(folder: Path) -> dict[str, Task]:
    run_script(folder / OWN_FILE)
    models = split_parts(load_file(folder / MODELS))
    return {
        name: Task(
            **facts | {"rules": Rules(**facts["rules"])},
            name=name,
            model=Model(**models[name]) if name in models else None,
        )
        for name, facts in json.loads((folder / TASKS).read_text()).items()
    }


def learn_each(
    settings: PartedSettings, job: Training, learn: Callable[..., Weights], *, tabular: bool
) -> Weights:
    """Calls learn(settings, task, start, job) for each of the agent's tasks. `start` is the
    task's part of `init_from`, or empty."""
    tasks, starts = load_tasks(job.data["generated"]), split_parts(job.initial_weights)
    weights: Weights = {}
    for name in settings.chosen({name: bool(t.states) == tabular for name, t in tasks.items()}):
        part = learn(settings.for_task(name), tasks[name], starts.get(name, {}), job)
        weights |= join_part(name, part, tasks[name].rules.model_dump())
    return weights
