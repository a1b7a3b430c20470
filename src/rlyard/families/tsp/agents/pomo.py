"""POMO (Kwon et al., NeurIPS 2020): sample a tour from each of several starts, and measure each
against their mean. No second network is needed."""

import torch
from pydantic import Field
from torch import Tensor

from rlyard.contract import Scoring, Training, Weights
from rlyard.families.tsp.imitation import Imitation
from rlyard.families.tsp.neural.policy import Policy
from rlyard.families.tsp.neural.rollout import reinforce_loss, roll_out
from rlyard.families.tsp.neural.solvers import policy_solvers
from rlyard.families.tsp.problem.view import Solver
from rlyard.families.tsp.training import Trainer, TrainerSettings


class Settings(TrainerSettings):
    starts: int = Field(16, ge=2)
    """Tours sampled on each instance, from different cities."""
    leader_bonus: float = Field(0, ge=0)
    """Extra weight on an instance's best tour; 0 is plain POMO."""
    entropy_bonus: float = Field(0, ge=0)
    """A reward for varied tours, in mean edge lengths a nat; 0 is plain POMO."""
    imitation_share: float = Field(0, ge=0, le=1)
    """The share of the steps, at the start, that imitate local search instead."""


def train(settings: Settings, job: Training) -> Weights:
    trainer = Trainer(settings, job)
    warm_start = Imitation(trainer)
    for step in trainer.steps(warm_start):
        is_warming = step <= settings.imitation_share * settings.steps
        trainer.optimiser.descend(warm_start.loss() if is_warming else pomo_loss(trainer, settings))
    return trainer.policy.export_weights()


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> dict[str, Solver]:
    return policy_solvers(settings.network, settings.kind, weights, job)


def check_start(settings: Settings, weights: Weights) -> None:
    Policy(settings.network).import_weights(weights, str(settings.init_from))


def pomo_loss(trainer: Trainer, settings: Settings) -> Tensor:
    size = trainer.draw_size()
    points = trainer.draw_instances(settings.batch_size, size)
    # Cities are drawn in random order, so the first few are a random choice of starts.
    starts = torch.arange(min(size, settings.starts), device=points.device).expand(len(points), -1)

    tables = trainer.policy(points)
    sampled = roll_out(tables, points, starts, trainer.move_generator)
    # Paying for entropy keeps the tours varied, and so the best of many short.
    temperature = settings.entropy_bonus * sampled.lengths.mean(dim=1, keepdim=True) / size
    costs = sampled.lengths + temperature * sampled.chances.log().sum(dim=-1)
    excess = costs - costs.mean(dim=1, keepdim=True)
    # Only the best tour counts at test time (Wang et al., "Leader Reward", 2024).
    leads = sampled.lengths == sampled.lengths.amin(dim=1, keepdim=True)
    excess = excess * (1 + settings.leader_bonus * leads)
    return reinforce_loss(tables, sampled, excess, settings.gradient_share, trainer.move_generator)
