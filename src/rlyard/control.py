"""What your own agent or baseline for the control family needs. docs/control.md is the guide.

A `Solver` is given each `Task`, and returns a `Policy` for it, or None to leave the task out.
A policy is called as `policy(observations, masks)`, and returns an action for each observation.
"""

from collections.abc import Sequence

from rlyard.contract import InputError, Training, suggestion
from rlyard.families.control.problem import tasks as _stored
from rlyard.families.control.problem.trial import Trial as _Trial
from rlyard.families.control.problem.views import Policy, Solver
from rlyard.families.control.problem.views import TaskView as Task
from rlyard.files.faults import training_job as _training_job

__all__ = ["Policy", "Solver", "Task", "episode_returns", "training_tasks", "validation_return"]


def training_tasks(job: Training) -> list[Task]:
    """The tasks of the train split, in the order of params.yaml."""
    return [task.view() for task in _train_split(job).values()]


def validation_return(job: Training, task: Task, policy: Policy) -> float:
    """The policy's mean return on the task's validation episodes, which are always the same."""
    tasks = _train_split(job)
    if task.name not in tasks:
        raise InputError(f"{task.name}: is no training task; {suggestion(task.name, tasks)}")
    return _Trial.of(tasks[task.name]).mean_return(policy)


def episode_returns(task: Task, policy: Policy, seeds: Sequence[int]) -> list[float]:
    """The return of one episode for each seed, with every action checked as in scoring."""
    seeds = [int(seed) for seed in seeds]
    return _Trial(task.name, task.make_env, seeds).returns(policy) if seeds else []


def _train_split(job: Training) -> dict[str, _stored.Task]:
    return _stored.load_tasks(_training_job(job).data["generated"])
