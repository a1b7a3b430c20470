"""Scores a solver: exactly where the task has a model, and otherwise on the split's episodes."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rlyard.contract import Declined, InvalidAnswer, Scoring
from rlyard.families.control.problem.checker import ask
from rlyard.families.control.problem.model import Floats, exact_scores, reachable
from rlyard.families.control.problem.policies import Chances, StateRule, TablePolicy
from rlyard.families.control.problem.tasks import Task, load_tasks
from rlyard.families.control.problem.trial import Scores, Trial
from rlyard.families.control.problem.views import Policy, Solver, TaskView
from rlyard.scoring import Attempt, score_tasks

EXACT = "exact"  # the one instance of a task with a model
FIRST_ANSWERS, ALL_ANSWERS = 16, 2000  # in each state: to see if a policy draws, and if it does

log = logging.getLogger("rlyard")


def score(solver: Solver, job: Scoring, *, variant: str, untrained: bool) -> None:
    """Scores the solver on the test split. Its cost is that of making and calling its policies."""
    tasks, measure = load_tasks(job.data["generated"]), partial(_measure, solver, job.name)
    score_tasks(job, tasks, measure, variant=variant, untrained=untrained)


def _measure(solver: Solver, method: str, task: Task, attempt: Attempt) -> None:
    policy = attempt.ask("", _policy, solver, task.view())
    if task.model:
        attempt.record({EXACT: _exact(policy, method, task, attempt)})
    else:
        attempt.record(_played(policy, task, attempt))
    if isinstance(policy, TablePolicy) and policy.episodes_to_best_path is not None:
        found = {"episodes_to_best_path": policy.episodes_to_best_path}
        attempt.record({EXACT: found}, cpu_seconds=0)


def _policy(solver: Any, view: TaskView) -> Any:
    if not callable(solver):
        raise InvalidAnswer(f"gave {solver!r:.80} as its solver, not a function of the task")
    policy = solver(view)
    if policy is None:
        raise Declined
    if not (callable(policy) or isinstance(policy, Chances | StateRule)):
        raise InvalidAnswer(f"gave {policy!r:.80} as its policy, not a function or None")
    return policy


def _timed(function: Callable[..., Any], attempt: Attempt) -> Callable[..., Any]:
    def timed(*arguments: Any) -> Any:
        with attempt.stopwatch:
            return function(*arguments)

    return timed


def _played(policy: Policy | StateRule, task: Task, attempt: Attempt) -> dict[str, Scores]:
    if isinstance(policy, StateRule):
        policy = StateRule(_timed(policy.rule, attempt))
    else:
        policy = _timed(policy, attempt)
    ended = Trial.of(task).play(policy, attempt.solving)
    scores = [next(ended) for _ in attempt.progress(task.seeds)]
    return {str(number): values for number, values in sorted(scores)}


def _exact(policy: Policy | Chances, method: str, task: Task, attempt: Attempt) -> Scores:
    assert task.model
    if isinstance(policy, Chances):
        chances = policy.table
    else:
        chances = _chances(policy, method, task, attempt)
    epsilon = task.rules.test_epsilon
    noise = epsilon / task.actions if task.masks is None else epsilon * task.uniform_chances()
    return exact_scores(task.model, (1 - epsilon) * chances + noise, task.limit)


def _chances(policy: Policy, method: str, task: Task, attempt: Attempt) -> Floats:
    """Asks the policy about all states, many times: one that draws would pass one answer off as
    its rule. Only the first answers are timed, so that every policy pays for equally many."""
    assert task.model
    states = np.flatnonzero(reachable(task.model, task.masks))
    masks = None if task.masks is None else task.masks[states]
    counts = np.zeros((task.states, task.actions))

    def instance(row: int) -> str:
        return f"state {states[row]}"

    for asked in range(1, ALL_ANSWERS + 1):
        answer = _timed(policy, attempt) if asked <= FIRST_ANSWERS else policy
        actions = ask(answer, states, masks, task.action_space, attempt.solving, instance)
        counts[states, actions] += 1
        if asked == FIRST_ANSWERS and np.count_nonzero(counts) == len(states):
            return counts / asked
    log.warning(
        f"{method} draws its actions on {task.name}, so its score there is not exact:"
        f" it rests on {ALL_ANSWERS} answers in each state"
    )
    return counts / ALL_ANSWERS
