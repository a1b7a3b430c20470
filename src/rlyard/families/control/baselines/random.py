"""Every legal action with the same chance."""

from collections.abc import Callable

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.control.problem.policies import Chances, with_noise
from rlyard.families.control.problem.tasks import load_tasks
from rlyard.families.control.problem.views import Policy, TaskView


class Settings(MethodSettings):
    pass


def solver(settings: Settings, job: Scoring) -> Callable[[TaskView], Policy | Chances]:
    tasks = load_tasks(job.data["generated"])

    def policy_for(task: TaskView) -> Policy | Chances:
        if tasks[task.name].model:
            return Chances(tasks[task.name].uniform_chances())
        return with_noise(lambda *_: 0, 1, task.action_space, job.seed)

    return policy_for
