"""Scores an agent on each test task that it has learned."""

from rlyard.contract import AgentSettings, InputError, Scoring, Weights
from rlyard.families.control.policies import stored_policy
from rlyard.families.control.scoring import score_policy
from rlyard.families.control.tasks import load_tasks
from rlyard.learn.parts import split_parts


def evaluate(settings: AgentSettings, weights: Weights, job: Scoring) -> None:
    parts = split_parts(weights)
    for name, task in load_tasks(job.data["generated"]).items():
        if not (part := parts.get(name)):
            continue
        if "values" in part and part["values"].shape != (task.states, task.actions):
            raise InputError(f"params.yaml: {name} has other states in data.test than in training")
        device = "cpu" if "values" in part else job.device
        score_policy(job, task, stored_policy(part, task.rules, device))
        score_policy(job, task, stored_policy(part, task.rules, device, job.seed), untrained=True)
        if "episodes_to_best_path" in part:
            found = {"episodes_to_best_path": float(part["episodes_to_best_path"])}
            job.record(name, {"exact": found}, cpu_seconds=0)
