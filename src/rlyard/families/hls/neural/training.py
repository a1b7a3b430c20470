"""The learning loop of both agents: a supervised warm start, and then REINFORCE."""

from functools import lru_cache
from statistics import fmean

import numpy as np
import torch

from rlyard.contract import InputError, Training, Weights
from rlyard.families.hls.neural.learner import WARM_START, Example, Learner
from rlyard.families.hls.neural.network import Network
from rlyard.families.hls.problem.cases import SolvedGraph, load_cases
from rlyard.learn.networks import weights_of
from rlyard.learn.optimiser import Optimiser
from rlyard.learn.schedule import validation_steps

CACHED_CASES = 10_000


def train_agent(agent: Learner, job: Training) -> Weights:
    settings, device, start = agent.settings, job.device, job.initial_weights
    rng = np.random.default_rng(job.seed)
    cases = [case for case in load_cases(job.data.values()) if agent.takes(case.problem)]
    validation = [case for case in cases if case.validation]
    training = [case for case in cases if not case.validation]
    weights = np.array([agent.weight(case) for case in training])
    exact = weights * [case.proven for case in training]
    if not (validation and training) or (settings.warm_steps and not exact.any()):
        raise InputError(
            f"params.yaml: hls.data.train: has too few graphs that {job.name} can learn from;"
            " it needs some to validate on and, for a warm start, some with proven optima"
        )
    network = agent.restored(start, "init_from") if start else agent.untrained(job.seed)
    network.to(device)
    total = settings.warm_steps + settings.steps
    validated = {settings.warm_steps, *validation_steps(total, settings.validations)}
    phases = [(True, settings.warm_steps, exact), (False, settings.steps, weights)]

    @lru_cache(CACHED_CASES)
    def examples(place: int) -> list[Example]:
        return agent.examples(training[place])

    job.record(0, validation_excess=mean_excess(agent, network, validation))
    for imitating, steps, odds in phases:
        warm, optimiser = weights_of(network), Optimiser(network, settings, steps)
        label, before = ("warm start", 0) if imitating else ("REINFORCE", settings.warm_steps)
        for step in job.resumable(steps, [network, optimiser, rng, warm], label):
            choices = map(examples, rng.choice(len(odds), settings.batch_size, p=odds / odds.sum()))
            batch = [options[rng.integers(len(options))] for options in choices]
            outputs = network([example.view for example in batch])
            cuts = np.cumsum([len(example.view.nodes) for example in batch[:-1]], dtype=np.int64)
            parts = np.split(outputs.detach().cpu().numpy().astype(np.float64), cuts)
            gradients = [
                (example.imitate if imitating else example.reinforce)(part, rng)
                for example, part in zip(batch, parts, strict=True)
            ]
            gradient = torch.as_tensor(
                np.concatenate(gradients), dtype=outputs.dtype, device=device
            )
            optimiser.descend((outputs * gradient).sum() / settings.batch_size)
            if (done := before + step + 1) in validated:
                job.record(done, validation_excess=mean_excess(agent, network, validation))
    return weights_of(network) | {WARM_START + name: array for name, array in warm.items()}


def mean_excess(agent: Learner, network: Network, cases: list[SolvedGraph]) -> float:
    return fmean(
        100 * (problem.cost(agent.greedy(network, problem)) / problem.cost(case.starts) - 1)
        for case in cases
        for problem in [case.problem]
    )
