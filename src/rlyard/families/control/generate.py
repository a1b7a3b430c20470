"""Checks that each task can be made, and stores its episodes' seeds and its true model."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from safetensors.numpy import save_file

from rlyard.contract import InputError, Job
from rlyard.families.control.envs.making import Env, make_env, step_limit
from rlyard.families.control.settings import DataSettings
from rlyard.families.control.tabular.model import Model
from rlyard.families.control.tasks import MODELS, OWN_FILE, TASKS
from rlyard.files.scripts import run_script

TRIAL_STEPS = 5000  # on which a published model has to agree with its environment
_RUNS_OWN_FILE = """\
from pathlib import Path

from rlyard.files.scripts import run_script

run_script(Path({!r}))
"""


def generate(settings: DataSettings, job: Job) -> None:
    key = f"params.yaml: control.data.{job.name}"
    run_script(Path(settings.own_file))
    (job.out / OWN_FILE).write_text(_RUNS_OWN_FILE.format(settings.own_file), "utf-8")
    tasks, models = {}, dict[str, Any]()
    for name, given in settings.tasks.items():
        rules = given.model_copy(update={"id": given.id or name})
        try:
            env = make_env(rules)
            env.reset(seed=0)
        except Exception as error:
            raise InputError(f"{key}.tasks.{name}: {error}") from error
        if spec := env.unwrapped.spec:  # an id with no version stands for the latest
            module, colon, _ = str(rules.id).rpartition(":")
            rules = rules.model_copy(update={"id": module + colon + spec.id})
            env = make_env(rules)
        rng = np.random.default_rng([settings.seed, zlib.crc32(f"{job.name} {name}".encode())])
        space: Any = env.observation_space
        tasks[name] = {
            "rules": rules.model_dump(),
            "states": int(space.n) if isinstance(space, spaces.Discrete) else 0,
            "actions": int(spaces.flatdim(env.action_space)),
            "limit": step_limit(rules),
            "seeds": rng.integers(2**31, size=settings.episodes).tolist(),
        }
        if tasks[name]["states"] and (model := true_model(env)):
            if env.get_wrapper_attr("P") != make_env(rules).get_wrapper_attr("P"):
                cause = "is another world each time that it is made; fix its map in `options`"
                raise InputError(f"{key}.tasks.{name}: {cause}")
            models |= {f"{name}/{part}": array for part, array in model._asdict().items()}
    (job.out / TASKS).write_text(json.dumps(tasks))
    save_file(models, job.out / MODELS)


def true_model(env: Env) -> Model | None:
    """From the table `P`, unless the environment strays from it, as a fickle Taxi does."""
    table = getattr(env.unwrapped, "P", None)
    starts = getattr(env.unwrapped, "initial_state_distrib", None)
    if table is None or starts is None or not _agrees(env, table):
        return None
    states, actions = len(starts), len(table[0])
    shape = (states, actions, max(len(ways) for row in table.values() for ways in row.values()))
    chances, successors, rewards = np.zeros(shape), np.full(shape, states), np.zeros(shape)
    for state, action in np.ndindex(states, actions):
        for way, (chance, following, reward, ended) in enumerate(table[state][action]):
            chances[state, action, way], rewards[state, action, way] = chance, reward
            successors[state, action, way] = states if ended else following
    return Model(chances, successors, rewards, np.asarray(starts, float))


def _agrees(env: Env, table: Any) -> bool:
    state, _ = env.reset(seed=0)
    for action in np.random.default_rng(0).integers(len(table[0]), size=TRIAL_STEPS).tolist():
        following, reward, ended, cut, _ = env.step(action)
        if (following, reward, ended) not in [way[1:] for way in table[state][action]]:
            return False
        state = env.reset()[0] if ended or cut else following
    return True
