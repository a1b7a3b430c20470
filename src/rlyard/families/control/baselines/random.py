"""Every action with the same chance."""

import time

import numpy as np

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.control.scoring import score_chances, score_policy, with_noise
from rlyard.families.control.tasks import load_tasks


class Settings(MethodSettings):
    pass


def evaluate(settings: Settings, job: Scoring) -> None:
    for task in load_tasks(job.data["generated"]).values():
        if task.model:
            chances = np.full((task.states, task.actions), 1 / task.actions)
            score_chances(job, task, chances, time.process_time())
        else:
            score_policy(job, task, with_noise(lambda *_: 0, 1, task.actions, job.seed))
