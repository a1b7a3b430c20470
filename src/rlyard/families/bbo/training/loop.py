"""The learning loop of both agents."""

import math
from functools import partial
from statistics import fmean
from types import SimpleNamespace

import numpy as np
import torch

from rlyard.contract import InputError, Training, Weights
from rlyard.families.bbo.neural.agent import TRAINED_ON, Agent
from rlyard.families.bbo.neural.layers import Network
from rlyard.families.bbo.neural.steering import Steered
from rlyard.families.bbo.problems.batch import Batch, Problem, batches
from rlyard.families.bbo.problems.catalogue import load_functions
from rlyard.families.bbo.running import run_batch, seeded
from rlyard.families.bbo.search.arena import Arena
from rlyard.families.bbo.training.curriculum import Curriculum
from rlyard.families.bbo.training.episodes import Episodes, generations
from rlyard.learn.ppo import Ppo


def train_with_ppo(agent: Agent, job: Training) -> Weights:
    device, start = job.device, job.initial_weights
    generator = seeded(device, job.seed, "training")
    curriculum = Curriculum(agent, job.name, load_functions(job.data["generated"]), job.seed)
    network = agent.trained(start, "init_from") if start else agent.untrained(job.seed)
    network.to(device)
    ppo = Ppo(network, agent.ppo, _planned_updates(agent, curriculum, job), generator)
    validation = curriculum.validation()
    validated = {
        math.ceil(agent.batches * (k + 1) / agent.validations) for k in range(agent.validations)
    }
    kept = SimpleNamespace(weights={}, error=math.inf)

    for done in job.resumable(agent.batches, [network, ppo, curriculum, kept], "training"):
        step = done + 1
        problems, places = curriculum.draw()
        slots = torch.as_tensor(places, device=device)
        episodes = Episodes(agent, network, Batch(problems, device), slots, generator)
        episodes.learn(ppo)
        for place, cost in zip(places, episodes.backbone.costs.amin(1).tolist(), strict=True):
            curriculum.note_best(place, cost)

        curves = {
            "training_return": episodes.returns.mean().item(),
            "training_log_error": episodes.errors.log10().mean().item(),
        }
        if step in validated:
            error = curves["validation_log_error"] = mean_log_error(
                agent, network, validation, device
            )
            if agent.keep == "last" or error < kept.error:
                kept.error = error
                kept.weights = {
                    name: value.cpu().numpy().copy() for name, value in network.state_dict().items()
                }
        job.record(step, **curves)

    seen = {function.number for function in curriculum.functions if function.suite == "bbob"}
    seen.update((start or {}).get(TRAINED_ON, ()))
    return kept.weights | {TRAINED_ON: np.array(sorted(seen), dtype=np.int64)}


def mean_log_error(agent: Agent, network: Network, problems: list[Problem], device: str) -> float:
    """Every call draws the same numbers, so that only the network differs."""
    generator = seeded(device, 0, "validation")
    return fmean(
        run.log_error
        for batch in batches(problems, device)
        for run in run_batch(partial(Steered, agent, network), batch, generator)
    )


def _planned_updates(agent: Agent, curriculum: Curriculum, job: Training) -> int:
    """Exact where the budgets are equal, and otherwise the most that there can be."""
    arena = Arena(episodes=1, dimension=1, budget=1, generator=torch.Generator())
    population = agent.new_backbone(arena).size
    budgets = [function.budget for function in curriculum.functions]
    if min(budgets) <= population:
        raise InputError(
            f"params.yaml: bbo.agents.{job.name}: the first population of {population} uses up"
            f" the budget of {min(budgets)}, which leaves nothing to steer"
        )
    decisions = math.ceil(generations(population, max(budgets)) / agent.hold)
    return agent.batches * agent.ppo.updates(decisions)
