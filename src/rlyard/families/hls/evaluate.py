"""Scores an agent as it was untrained, after its warm start, and in the end."""

import json

import numpy as np

from rlyard.contract import Scoring, Weights
from rlyard.families.hls.neural.agent import WARM_START, Agent
from rlyard.families.hls.problem.cases import EXAMPLE, example_case, load_cases
from rlyard.families.hls.scoring import score, tasks_of


def evaluate(agent: Agent, weights: Weights, job: Scoring) -> None:
    cases, device, passes = list(load_cases(job.data.values())), job.device, job.evaluation.passes
    tasks = tasks_of(cases)
    early = {name.removeprefix(WARM_START): weights[name] for name in weights if WARM_START in name}
    trained, warm = (agent.restored(part, job.name).to(device) for part in (weights, early))

    for network, untrained in [(trained, False), (agent.untrained(job.seed).to(device), True)]:
        for variant, solver in agent.variants(
            network, passes, np.random.default_rng(job.seed)
        ).items():
            score(solver, tasks, job, agent.takes, variant=variant, untrained=untrained)
    if agent.warm_steps:
        score(
            lambda problem: agent.greedy(warm, problem),
            tasks,
            job,
            agent.takes,
            variant="warm_start",
        )

    problem = example_case(cases).problem
    starts = agent.greedy(trained, problem).tolist() if agent.takes(problem) else None
    (job.out / EXAMPLE).write_text(json.dumps(starts) + "\n")
