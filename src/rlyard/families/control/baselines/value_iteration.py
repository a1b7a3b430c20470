"""Dynamic programming on the true model, for the tasks that have one."""

from collections.abc import Callable

import numpy as np
from pydantic import Field

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.control.problem.model import backward_induction, value_iteration
from rlyard.families.control.problem.policies import Chances, legal_only
from rlyard.families.control.problem.tasks import load_tasks
from rlyard.families.control.problem.views import TaskView

DETERMINISTIC = True


class Settings(MethodSettings):
    discount: float | None = Field(0.99, ge=0, lt=1)
    """What a reward is worth for each step that it comes later; null plans for the steps left."""


def solver(settings: Settings, job: Scoring) -> Callable[[TaskView], Chances | None]:
    tasks = load_tasks(job.data["generated"])

    def plan(view: TaskView) -> Chances | None:
        task = tasks[view.name]
        if not task.model:
            return None
        if settings.discount is None:
            values = backward_induction(task.model, task.limit, task.masks)
        else:
            values = value_iteration(task.model, settings.discount, masks=task.masks)
        return Chances(np.eye(task.actions)[legal_only(values, task.masks).argmax(-1)])

    return plan
