"""Scores a solver: exactly where the task has a model, and otherwise on the split's episodes."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from rlyard.contract import InvalidAnswer, Scoring
from rlyard.families.control.answers import ask
from rlyard.families.control.policies import Chances, StateRule, TablePolicy
from rlyard.families.control.tabular.model import Floats, exact_scores, reachable
from rlyard.families.control.tasks import Task, load_tasks
from rlyard.families.control.trial import Scores, Trial
from rlyard.families.control.views import Policy, Solver
from rlyard.scoring import Stopwatch

EXACT = "exact"  # the one instance of a task with a model
FIRST_ANSWERS, ALL_ANSWERS = 16, 2000  # in each state: to see if a policy draws, and if it does

# An untrained self cannot know what its agent learned, so it is asked only for those tasks.
_TAKEN: dict[tuple[Path, str, int, str], list[str]] = {}

log = logging.getLogger("rlyard")


def score(solver: Solver, job: Scoring, *, variant: str, untrained: bool) -> None:
    tasks, run = load_tasks(job.data["generated"]), (job.out, job.name, job.seed, variant)
    names = _TAKEN.pop(run, list(tasks)) if untrained else list(tasks)
    taken = []
    for name in names:
        task = tasks[name]
        view = task.view()
        with Stopwatch() as watch:
            with job.solving(name):
                policy = _policy(solver, view)
            if policy is None:
                continue
            taken.append(name)
            scores = _exact(policy, task, job) if task.model else _played(policy, task, job)
        job.record(name, scores, cpu_seconds=watch.seconds, variant=variant, untrained=untrained)
        if isinstance(policy, TablePolicy) and policy.episodes_to_best_path is not None:
            found = {EXACT: {"episodes_to_best_path": policy.episodes_to_best_path}}
            job.record(name, found, cpu_seconds=0, variant=variant, untrained=untrained)
    if not untrained:
        _TAKEN[run] = taken


def uniform_chances(task: Task) -> Floats:
    legal = np.ones((task.states, task.actions)) if task.masks is None else task.masks
    return legal / legal.sum(1, keepdims=True)


def _policy(solver: Any, view: Any) -> Any:
    if not callable(solver):
        raise InvalidAnswer(f"gave {solver!r:.80} as its solver, not a function of the task")
    policy = solver(view)
    if not (policy is None or callable(policy) or isinstance(policy, Chances | StateRule)):
        raise InvalidAnswer(f"gave {policy!r:.80} as its policy, not a function or None")
    return policy


def _played(policy: Policy | StateRule, task: Task, job: Scoring) -> dict[str, Scores]:
    ended = Trial.of(task).play(policy, job.solving)
    scores = [next(ended) for _ in job.progress(task.seeds, task.name)]
    return {str(number): values for number, values in sorted(scores)}


def _exact(policy: Policy | Chances, task: Task, job: Scoring) -> dict[str, Scores]:
    assert task.model
    chances = policy.table if isinstance(policy, Chances) else _chances(policy, task, job)
    epsilon = task.rules.test_epsilon
    noise = epsilon / task.actions if task.masks is None else epsilon * uniform_chances(task)
    return {EXACT: exact_scores(task.model, (1 - epsilon) * chances + noise, task.limit)}


def _chances(policy: Policy, task: Task, job: Scoring) -> Floats:
    """A policy that draws its actions is asked many times: one answer would pass for its rule."""
    assert task.model
    states = np.flatnonzero(reachable(task.model, task.masks))
    masks = None if task.masks is None else task.masks[states]
    counts = np.zeros((task.states, task.actions))

    def instance(row: int) -> str:
        return f"{task.name} state {states[row]}"

    for asked in range(1, ALL_ANSWERS + 1):
        counts[states, ask(policy, states, masks, task.action_space, job.solving, instance)] += 1
        if asked == FIRST_ANSWERS and np.count_nonzero(counts) == len(states):
            return counts / asked
    log.warning(
        f"{job.name} draws its actions on {task.name}, so its score there is not exact:"
        f" it rests on {ALL_ANSWERS} answers in each state"
    )
    return counts / ALL_ANSWERS
