"""Policies from weights in the family's own forms: a table called `values`, or a network."""

from typing import Any

from gymnasium.spaces import Discrete

from rlyard.contract import InputError, Scoring, Weights
from rlyard.families.control.abilities import Abilities
from rlyard.families.control.policies import TablePolicy
from rlyard.families.control.tasks import load_tasks
from rlyard.families.control.views import Policy, Solver, TaskView
from rlyard.learn.parts import PartedSettings, split_parts


def stored_policy(part: Weights, task: Any, device: str, fresh_seed: int | None = None) -> Policy:
    """`task` has the two spaces. With a `fresh_seed`, the policy before training."""
    if "values" in part:
        if fresh_seed is not None:
            return TablePolicy(0 * part["values"])
        found = part.get("episodes_to_best_path")
        return TablePolicy(part["values"], None if found is None else float(found))
    if "actor.hidden" in part:
        from rlyard.families.control.actor_critic.network import stored_actor_critic

        return stored_actor_critic(part, task, fresh_seed).to(device).greedy
    from rlyard.families.control.neural.network import (  # torch is slow to load
        PLAIN_HEAD,
        build_network,
        greedy,
    )

    start = part if fresh_seed is None else {}
    hidden, duelling = part["hidden"].tolist(), PLAIN_HEAD not in part
    return greedy(build_network(task, hidden, fresh_seed or 0, start, duelling).to(device))


def stored_solver(weights: Weights, job: Scoring, untrained: bool = False) -> Solver:
    """It takes the tasks that the weights have a part for."""
    parts = split_parts(weights)

    def policy_for(task: TaskView) -> Policy | None:
        if not (part := parts.get(task.name)):
            return None
        if "values" in part:
            spaces = task.observation_space, task.action_space
            sizes = tuple(space.n for space in spaces if isinstance(space, Discrete))
            if part["values"].shape != sizes or len(sizes) < 2:
                cause = "has other states in data.test than in training"
                raise InputError(f"params.yaml: {task.name} {cause}")
        device = "cpu" if "values" in part else job.device
        return stored_policy(part, task, device, job.seed if untrained else None)

    return policy_for


def untrained_tasks(settings: PartedSettings, abilities: Abilities, job: Scoring) -> list[str]:
    """The test tasks that the agent would have trained on, had they been in the train split."""
    tasks = load_tasks(job.data["generated"])
    return [name for name, task in tasks.items() if abilities.takes(settings, name, task)]
