"""Dynamic programming on the true model, for the tasks that have one."""

import time

import numpy as np
from pydantic import Field

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.control.scoring import score_chances
from rlyard.families.control.tabular.model import backward_induction, value_iteration
from rlyard.families.control.tasks import load_tasks

DETERMINISTIC = True


class Settings(MethodSettings):
    discount: float | None = Field(0.99, ge=0, lt=1)  # with none, it plans for the steps left


def evaluate(settings: Settings, job: Scoring) -> None:
    for task in load_tasks(job.data["generated"]).values():
        if task.model:
            started = time.process_time()
            if settings.discount is None:
                values = backward_induction(task.model, task.limit)
            else:
                values = value_iteration(task.model, settings.discount)
            score_chances(job, task, np.eye(task.actions)[values.argmax(-1)], started)
