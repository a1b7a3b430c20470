"""Scores an agent's table on each test game that it has learned."""

from rlyard.contract import AgentSettings, InputError, Scoring, Weights
from rlyard.families.games.scoring import score
from rlyard.families.games.table import Table
from rlyard.families.games.tasks import load_tasks
from rlyard.learn.parts import rules_of, split_parts


def evaluate(settings: AgentSettings, weights: Weights, job: Scoring) -> None:
    parts = split_parts(weights)
    for name, task in load_tasks(job.data["generated"]).items():
        if name in parts:
            if rules_of(parts[name]) | {"solve": task.rules["solve"]} != task.rules:
                raise InputError(
                    f"params.yaml: {name} has other rules in data.test than in training"
                )
            score(job, task, Table(task.game, parts[name]).rate)
            score(job, task, Table.empty(task.game, None).rate, untrained=True)
