"""Solves the small games, and draws the positions on which moves are judged."""

import json

import numpy as np
from safetensors.numpy import save

from rlyard.contract import InputError, Job, Weights
from rlyard.families.games.boards.game import OVER
from rlyard.families.games.boards.making import make_game
from rlyard.families.games.settings import DataSettings
from rlyard.families.games.solution import Solution
from rlyard.families.games.tasks import GAMES, POSITIONS
from rlyard.files.output import write_file

VALIDATION_STRIDE = 4  # every fourth position belongs to the train split, and the rest to the test


def generate(settings: DataSettings, job: Job) -> None:
    arrays: Weights = {}
    for name, rules in settings.games.items():
        if not rules.solve:
            continue
        try:
            solution = Solution(make_game(rules))
        except InputError as error:
            raise InputError(f"params.yaml: games.data.{job.name}.games.{name}: {error}") from None
        live = solution.positions[solution.positions & OVER == 0]
        ratings = solution.rate(live)
        optimal = ratings == ratings.max(1, keepdims=True)
        matters = np.flatnonzero((optimal != np.isfinite(ratings)).any(1))
        ours = matters[(np.arange(len(matters)) % VALIDATION_STRIDE == 1) == (job.name == "train")]
        drawn = np.sort(
            np.random.default_rng(settings.seed).permutation(ours)[: settings.positions]
        )
        if len(drawn):
            arrays |= {name: live[drawn], f"{name}/optimal": optimal[drawn]}
    write_file(job.out / POSITIONS, save(arrays))
    write_file(job.out / GAMES, json.dumps(settings.model_dump()["games"]))
