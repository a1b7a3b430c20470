"""The learning loop of both agents: a supervised warm start, and then REINFORCE."""

from functools import lru_cache
from statistics import fmean

import numpy as np
import torch

from rlyard.contract import InputError, Training, Weights
from rlyard.families.hls.neural.agent import WARM_START, Agent, Lesson
from rlyard.families.hls.neural.network import Network
from rlyard.families.hls.problem.cases import Case, load_cases
from rlyard.learn.optimiser import Optimiser

CACHED_CASES = 10_000


def train_agent(agent: Agent, job: Training) -> Weights:
    device, start, rng = job.device, job.initial_weights, np.random.default_rng(job.seed)
    cases = [case for case in load_cases(job.data.values()) if agent.takes(case.problem)]
    validation = [case for case in cases if case.validation]
    training = [case for case in cases if not case.validation]
    weights = np.array([agent.weight(case) for case in training])
    exact = weights * [case.proven for case in training]
    if not (validation and training) or (agent.warm_steps and not exact.any()):
        raise InputError(
            f"params.yaml: hls.data.train: has too few graphs that {job.name} can learn from;"
            " it needs some to validate on and, for a warm start, some with proven optima"
        )
    network = (agent.restored(start, "init_from") if start else agent.untrained(job.seed)).to(
        device
    )
    total, warm = agent.warm_steps + agent.steps, {}
    validated = {
        agent.warm_steps,
        *(total * (k + 1) // agent.validations for k in range(agent.validations)),
    }

    @lru_cache(CACHED_CASES)
    def lessons(place: int) -> list[Lesson]:
        return agent.lessons(training[place])

    job.record(0, validation_excess=mean_excess(agent, network, validation))
    for imitating, steps, odds in [(True, agent.warm_steps, exact), (False, agent.steps, weights)]:
        warm, optimiser = network.exported(), Optimiser(network, agent, steps)
        label, before = ("warm start", 0) if imitating else ("REINFORCE", agent.warm_steps)
        for step in job.resumable(steps, [network, optimiser, rng, warm], label):
            choices = map(lessons, rng.choice(len(odds), agent.batch_size, p=odds / odds.sum()))
            batch = [options[rng.integers(len(options))] for options in choices]
            outputs = network([lesson.view for lesson in batch])
            cuts = np.cumsum([len(lesson.view.nodes) for lesson in batch[:-1]], dtype=np.int64)
            parts = np.split(outputs.detach().cpu().numpy().astype(np.float64), cuts)
            gradients = [
                (lesson.imitate if imitating else lesson.reinforce)(part, rng)
                for lesson, part in zip(batch, parts, strict=True)
            ]
            gradient = torch.as_tensor(
                np.concatenate(gradients), dtype=outputs.dtype, device=device
            )
            optimiser.descend((outputs * gradient).sum() / agent.batch_size)
            if (done := before + step + 1) in validated:
                job.record(done, validation_excess=mean_excess(agent, network, validation))
    return network.exported() | {WARM_START + name: array for name, array in warm.items()}


def mean_excess(agent: Agent, network: Network, cases: list[Case]) -> float:
    return fmean(
        100 * (problem.cost(agent.greedy(network, problem)) / problem.cost(case.starts) - 1)
        for case in cases
        for problem in [case.problem]
    )
