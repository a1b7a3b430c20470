"""Checks each task's environment, and stores its episodes' seeds and its true model."""

import json
import logging
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from safetensors.numpy import save

from rlyard.contract import InputError, Job
from rlyard.families.control.problem.envs.making import make_env, step_limit
from rlyard.families.control.problem.probing import (
    first_env,
    obeys_seed,
    outlasts_default_limit,
    task_key,
)
from rlyard.families.control.problem.published import Untrue, read_model, verified
from rlyard.families.control.problem.tasks import MODELS, OWN_FILE, TASKS
from rlyard.families.control.settings import DataSettings
from rlyard.files.output import write_file
from rlyard.files.scripts import run_script

_RUNS_OWN_FILE = """\
from pathlib import Path

from rlyard.files.scripts import run_script

run_script(Path({!r}))
"""

log = logging.getLogger("rlyard")


def generate(settings: DataSettings, job: Job) -> None:
    run_script(Path(settings.own_file))
    write_file(job.out / OWN_FILE, _RUNS_OWN_FILE.format(settings.own_file))
    tasks, models = {}, dict[str, Any]()
    for name, given in settings.tasks.items():
        key, (rules, env) = task_key(job.name, name), first_env(job.name, name, given)
        twin, limit = make_env(rules, name=key), step_limit(env)
        if twin.unwrapped is env.unwrapped:
            cause = "is the same object each time that it is made, so episodes would share it"
            raise InputError(f"{key}: {cause}; register its class, or a function that makes one")
        try:
            if model := read_model(env):
                if not all(map(np.array_equal, model, read_model(twin) or model)):
                    cause = "is another world each time that it is made; fix its map in `options`"
                    raise InputError(f"{key}: {cause}")
                masks, limit = verified(model, env, limit)
                parts = model._asdict() | ({} if masks is None else {"masks": masks})
                models |= {f"{name}/{part}": array for part, array in parts.items()}
        except Untrue as cause:
            log.warning(f"{key}: is scored on episodes, not exactly, because {cause}")
        if not obeys_seed(env, twin):
            log.warning(
                f"{key}: ignores its seed, so its results will not repeat; call"
                " super().reset(seed=seed) in `reset`, and draw only from self.np_random"
            )
        if outlasts_default_limit(env):
            log.warning(f"{key}: its episodes are cut after {limit} steps; max_steps changes that")
        if limit < (rules.max_steps or 0):
            log.warning(f"{key}: has its own limit of {limit} steps, which max_steps cannot raise")
        rng = np.random.default_rng([settings.seed, zlib.crc32(f"{job.name} {name}".encode())])
        space: Any = env.observation_space
        tasks[name] = {
            "rules": rules.model_dump(),
            "states": int(space.n) if isinstance(space, spaces.Discrete) else 0,
            "actions": int(spaces.flatdim(env.action_space)),
            "limit": limit,
            "seeds": rng.integers(2**31, size=settings.episodes).tolist(),
        }
    write_file(job.out / TASKS, json.dumps(tasks))
    write_file(job.out / MODELS, save(models))
